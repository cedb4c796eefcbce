from benchmarks.record_file import Entry, Record
from benchmarks.simulate import planned_steps, possible_times, recorded_steps, unmeasured
from torchwheel.remote.report.schedule import Schedule

# Each action's mnemonic, its output, and the outputs that it reads.
ACTIONS = [
    ("CudaPart", "1/part0.zip", []),
    ("CudaPart", "1/part1.zip", [0]),
    ("CudaCompile", "1/heavy.cu.o", [1]),
    ("CudaCompile", "2/light.cu.o", []),
    ("Link", "3/libk.so", [2, 3]),
    ("Link", "4/unused.so", [2]),
    ("Pack", "torch.whl", [4]),
]
PLAN = {
    "files": [f"/@torchwheel/out/{output}" for _, output, _ in ACTIONS],
    "groups": [reads for _, _, reads in ACTIONS],
    "actions": [
        {"mnemonic": f"Torch{mnemonic}", "inputs": [number], "outputs": [number]}
        for number, (mnemonic, _, _) in enumerate(ACTIONS)
    ],
    "units": {"cuda/heavy.cu": [2], "cuda/light.cu": [3]},
    "results": {"wheels": [6]},
}
# The folders are not the plan's, as after a change to every command.
LINES = [
    ("CudaPart", "cuda/heavy.cu", 4, "a/part0.zip"),
    ("CudaPart", "cuda/heavy.cu", 100, "a/part1.zip"),
    ("CudaCompile", "cuda/heavy.cu", 7, "a/heavy.cu.o"),
    ("CudaCompile", "cuda/light.cu", 30, "b/light.cu.o"),
    ("Link", "libk.so", 20, "c/libk.so"),
    ("Pack", "torch.whl", None, "torch.whl"),
]


def measured(lines):
    entries = [Entry(kind, source, seconds, 1, "", out) for kind, source, seconds, out in lines]
    return recorded_steps(Record("abc", "a processor", {each.output: each for each in entries}))


def test_each_action_of_the_wheel_gets_its_own_time_from_the_record():
    steps, record = list(planned_steps(PLAN)), measured(LINES)
    assert unmeasured(steps, record) == []
    times = possible_times(steps, record)
    assert times == [[4], [100], [7], [30], [20], [0]]
    for step, (seconds,) in zip(steps, times, strict=True):
        step.seconds = seconds
    assert [Schedule(steps).wall_time(workers) for workers in (1, 2)] == [161, 131]


def test_a_file_that_the_record_lacks_takes_a_whole_compile_from_its_folder():
    others = [("CudaCompile", "cuda/near.cu", 40, "d/o"), ("CudaCompile", "far.cu", 50, "e/o")]
    record = measured([line for line in LINES if line[1] != "cuda/light.cu"] + others)
    steps = list(planned_steps(PLAN))
    assert [step.name for step in unmeasured(steps, record)] == ["cuda/light.cu"]
    assert possible_times(steps, record)[3] == [40]
