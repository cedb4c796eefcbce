from pathlib import Path

import pytest

from benchmarks import unit_memory
from benchmarks.recheck import choose, differences
from benchmarks.record import unrecorded_cuda_units
from benchmarks.record_file import Entry, Record
from torchwheel.host.errors import TorchwheelError
from torchwheel.remote.report.execution_log import Step


def entry(source, mnemonic="CxxCompile"):
    return Entry(mnemonic, source, 1.5, 100, f"hash of {source}", f"key/{source}.o")


def step(source, sha256):
    output = f"other/{source}.o"
    return Step("CxxCompile", source, [output], frozenset(), 1, False, sha256={output: sha256})


ENTRIES = [
    *(entry(f"{n}.cpp") for n in range(50)),
    entry("k.cu", "CudaCompile"),
    entry("l", "Link"),
]
RECORD = Record("abc", "a processor", {each.output: each for each in ENTRIES})


def test_a_record_reads_as_it_was_written(tmp_path):
    RECORD.write(tmp_path / "row.jsonl")
    assert Record.read(tmp_path / "row.jsonl") == RECORD


@pytest.mark.parametrize("seed", range(5))
def test_a_sample_follows_its_seed_and_always_has_a_cuda_file(seed):
    chosen = choose(RECORD, 3, seed)
    assert [each.mnemonic for each in chosen] == ["CudaCompile", "CxxCompile", "CxxCompile"]
    assert chosen == choose(RECORD, 3, seed) != choose(RECORD, 3, seed + 1)


@pytest.mark.parametrize("count", [0, 52])
def test_a_sample_that_the_record_cannot_give_is_refused(count):
    with pytest.raises(TorchwheelError, match="from 1 to 51"):
        choose(RECORD, count, 0)


def test_an_object_that_differs_or_was_not_compiled_is_found_with_its_change():
    chosen = [entry(source) for source in ("same.c", "meant.c", "other.c", "absent.c")]
    steps = [step("same.c", "hash of same.c"), step("meant.c", "new"), step("other.c", "new")]
    assert list(differences(chosen, steps, {"A new flag": ["mean*"]})) == [
        ("meant.c", "A new flag"),
        ("other.c", None),
        ("absent.c", None),
    ]


def test_a_cuda_file_counts_only_with_all_its_parts():
    files = ["/@torchwheel/out/key/part0.zip", "/@torchwheel/out/key/k.cu.o", "torch.whl"]
    actions = [
        {"mnemonic": "TorchCudaPart", "inputs": [], "outputs": [0], "megabytes": 1},
        {"mnemonic": "TorchCudaCompile", "inputs": [0], "outputs": [1], "megabytes": 1},
        {"mnemonic": "TorchPack", "inputs": [1], "outputs": [2], "megabytes": 1},
    ]
    plan = {"files": files, "actions": actions, "groups": [[0], [1]], "units": {"k.cu": [1]}}
    plan["results"] = {"wheels": [2]}
    part = Entry("CudaPart", "k.cu", 90, 4000, "hash", "key/part0.zip")
    last = entry("k.cu", "CudaCompile")

    def record(*entries):
        return Record("abc", "a processor", {each.output: each for each in entries})

    assert unrecorded_cuda_units(plan, record(last)) == ["k.cu"]
    assert unrecorded_cuda_units(plan, record(part, last)) == []
    assert "k.cu" not in unit_memory.table(record(part))
    assert '"k.cu": 4000' in unit_memory.table(record(part, last))


def test_the_recipe_has_the_records_memory():
    top = Path(__file__).parents[2]
    expected = unit_memory.table(Record.read(top / unit_memory.RECORD))
    assert (top / unit_memory.TABLE).read_text() == expected, "Run //benchmarks:unit_memory."
