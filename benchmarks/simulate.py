"""Simulates the release cp312_cu126 on many workers, from today's plan and the record's times."""

import dataclasses
import os
import posixpath
import random
import statistics
import sys
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.checkout import Checkout, parser, user_path
from benchmarks.plans import unit_names, wheel_actions
from benchmarks.record_file import FOLDER, Record
from torchwheel.host.errors import exit_status
from torchwheel.remote.report.execution_log import Step, read_steps
from torchwheel.remote.report.page import duration
from torchwheel.remote.report.schedule import Schedule

ROW = "cp312_cu126"
SEED = 1
WORKERS = (1, 64, 512)
_DRAWS = 9


def planned_steps(plan: dict[str, Any]) -> Iterator[Step]:
    files, actions = plan["files"], wheel_actions(plan)
    # A file's parts lie in its object's folder.
    sources = {posixpath.dirname(files[number]): name for number, name in unit_names(plan).items()}
    made = {number for action in actions for number in action["outputs"]}
    groups = [frozenset(files[n] for n in group if n in made) for group in plan["groups"]]
    for action in actions:
        outputs = [files[number] for number in action["outputs"]]
        folder, name = posixpath.split(outputs[0])
        yield Step(
            mnemonic=action["mnemonic"].removeprefix("Torch"),
            name=sources.get(folder, name),
            outputs=outputs,
            inputs=frozenset().union(*(groups[number] for number in action["inputs"])),
            seconds=0,
            cached=False,
        )


def recorded_steps(record: Record) -> list[Step]:
    return [
        Step(e.mnemonic, e.source, [e.output], frozenset(), e.cpu_seconds or 0, cached=False)
        for e in record.entries.values()
    ]


def _likenesses(steps: Sequence[Step]) -> Iterator[list[Hashable]]:
    """Gives what identifies each step, and then what it shares with ever more others."""
    # The last action of a file in parts does little, so it says nothing about a whole compile.
    in_parts = {step.name for step in steps if step.mnemonic == "CudaPart"}
    for step in steps:
        # An output's folder is a hash of its command, which may change while its cost does not.
        part = posixpath.basename(step.outputs[0]) if step.mnemonic == "CudaPart" else ""
        kind = step.mnemonic, part, step.name in in_parts
        yield [(kind, "file", step.name), (kind, "folder", posixpath.dirname(step.name)), kind]


def possible_times(steps: Sequence[Step], measured: Sequence[Step]) -> list[list[float]]:
    """Gives each step its own time, or else the times of the most similar steps that have one."""
    times: dict[Hashable, list[float]] = defaultdict(list)
    for step, keys in zip(measured, _likenesses(measured), strict=True):
        for key in keys:
            times[key].append(step.seconds)
    return [next((times[k] for k in keys if k in times), [0.0]) for keys in _likenesses(steps)]


def unmeasured(steps: Sequence[Step], measured: Sequence[Step]) -> list[Step]:
    known = {own for own, *_ in _likenesses(measured)}
    pairs = zip(steps, _likenesses(steps), strict=True)
    return [step for step, (own, *_) in pairs if own not in known]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument(
        "logs", nargs="*", type=user_path, help="compact execution logs, for what the record lacks"
    )
    options = arguments.parse_args()
    record = Record.read(Path(os.environ["BUILD_WORKSPACE_DIRECTORY"], FOLDER, f"{ROW}.jsonl"))
    measured = recorded_steps(record)
    logged = [step for step in read_steps(options.logs, may_be_empty=True) if not step.cached]
    measured += unmeasured(logged, measured)
    checkout = Checkout(options.work)
    checkout.build("--nobuild", f"//wheels:{ROW}")
    steps = list(planned_steps(checkout.plan(f"{ROW}_release_default_plan")))
    checkout.bazel("shutdown")

    print(f"{len(unmeasured(steps, measured))} of {len(steps)} actions have no time of their own.")
    generator, times = random.Random(SEED), possible_times(steps, measured)
    schedules = [
        Schedule(
            [
                dataclasses.replace(step, seconds=generator.choice(choices))
                for step, choices in zip(steps, times, strict=True)
            ]
        )
        for _ in range(_DRAWS)
    ]
    for workers in WORKERS:
        wall = statistics.median(schedule.wall_time(workers) for schedule in schedules)
        print(f"simulated on {workers} workers: {duration(wall)}")
    print("The longest chain:")
    for step in schedules[0].critical_path():
        print(f"  {duration(step.seconds)}: {step.mnemonic} {step.name}")


if __name__ == "__main__":
    sys.exit(exit_status(main))
