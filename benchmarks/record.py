"""Builds a release wheel in another checkout, and records what each action took and made.

CUDA files come first, the heaviest at the front. The record grows after each few, and a later run
goes on with those that it lacks, so it can be made over several days or machines.
"""

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from benchmarks.checkout import user_path
from benchmarks.meter import Meter
from benchmarks.plans import read_plan, unit_names, wheel_actions
from benchmarks.record_file import FOLDER, Entry, Record, output_name, this_processor
from torchwheel.host.errors import TorchwheelError, exit_status
from torchwheel.remote.report.execution_log import Step, read_steps

# Bazel writes its log only at the end of a run, where cores wait for the last compile.
_UNITS_FOR_EACH_CORE = 8


def unrecorded_cuda_units(plan: dict[str, Any], record: Record) -> list[str]:
    units = unit_names(plan)
    cuda = [action for action in wheel_actions(plan) if action["mnemonic"].startswith("TorchCuda")]
    outputs = {n: output_name(plan["files"][n]) for action in cuda for n in action["outputs"]}
    # A file's parts lie in its object's folder.
    lacking = {os.path.dirname(name) for name in outputs.values() if name not in record.entries}
    actions = [
        (-action["megabytes"], units[action["outputs"][0]])
        for action in cuda
        if action["mnemonic"] == "TorchCudaCompile"
        and os.path.dirname(outputs[action["outputs"][0]]) in lacking
    ]
    return list(dict.fromkeys(name for _, name in sorted(actions)))


def add_steps(record: Record, steps: Iterable[Step], meter: Meter, processor: str) -> list[str]:
    """Gives the outputs whose bytes are not those on record. A first measurement stays."""
    changed = []
    for step in steps:
        output, sha256 = output_name(step.outputs[0]), step.sha256[step.outputs[0]]
        if output in record.entries:
            changed += [output] if record.entries[output].sha256 != sha256 else []
        elif (usage := meter.usage(step.arguments)) or not step.cached:
            record.entries[output] = Entry(
                mnemonic=step.mnemonic,
                source=step.name,
                cpu_seconds=usage.cpu_seconds if usage else None,
                peak_megabytes=usage.peak_megabytes if usage else None,
                sha256=sha256,
                output=output,
                processor=None if processor == record.processor else processor,
            )
    return changed


class _Recorder:
    def __init__(self, checkout: Path, row: str, path: Path) -> None:
        self.checkout, self.row, self.path = checkout, row, path
        if self._ask("git", "status", "--porcelain", "--untracked-files=no"):
            raise TorchwheelError(f"{checkout} has edits. Commit them: a record names its commit.")
        commit = self._ask("git", "rev-parse", "HEAD")
        self.record = Record.read(path) if path.exists() else Record(commit, this_processor())
        if self.record.commit != commit:
            raise TorchwheelError(
                f"{path} belongs to {self.record.commit}, but {checkout} is at {commit}. "
                "Check that commit out, or name a new file with --record."
            )
        self.output_base = Path(self._ask("./bazelw", "info", "output_base"))
        # What a cut-off run left up to date would be in no log. From the cache, it is.
        self._ask("./bazelw", "clean")
        self.meter = Meter(self.output_base)
        self.faults: list[str] = []

    def _ask(self, *command: str) -> str:
        return subprocess.check_output(command, cwd=self.checkout, text=True).strip()

    def plan(self) -> dict[str, Any]:
        self._ask("./bazelw", "build", "--nobuild", f"//wheels:{self.row}")
        pattern = f"external/*[~+]pytorch_{self.row}_release_default_plan"
        return read_plan(next(self.output_base.glob(pattern)))

    def build(self, units: Sequence[str] = ()) -> None:
        flags = [f"--output_groups=unit:{unit}" for unit in units]
        with tempfile.NamedTemporaryFile() as log, self.meter.running():
            flags += ["--keep_going", f"--execution_log_compact_file={log.name}"]
            command = ["./bazelw", "build", *flags, f"//wheels:{self.row}"]
            if subprocess.run(command, cwd=self.checkout, check=False).returncode:
                self.faults.append(f"The build of {', '.join(units) or self.row} failed.")
            steps = read_steps([Path(log.name)], may_be_empty=True)
        changed = add_steps(self.record, steps, self.meter, this_processor())
        self.faults += [f"{output} is not as on record." for output in changed]
        self.record.write(self.path)
        print(f"{len(self.record.entries)} actions are on record.", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=user_path, help="a checkout that nobody edits meanwhile")
    parser.add_argument("--row", default="cp312_cu126")
    parser.add_argument("--record", type=user_path, help=f"by default {FOLDER}/ROW.jsonl")
    options = parser.parse_args()
    default = Path(os.environ["BUILD_WORKSPACE_DIRECTORY"], FOLDER, f"{options.row}.jsonl")
    recorder = _Recorder(options.checkout, options.row, options.record or default)
    units = unrecorded_cuda_units(recorder.plan(), recorder.record)
    print(f"{len(units)} CUDA files are not on record.", flush=True)
    for batch in itertools.batched(units, _UNITS_FOR_EACH_CORE * (os.cpu_count() or 1)):
        recorder.build(batch)
    recorder.build()
    if recorder.faults:
        raise TorchwheelError("\n".join(recorder.faults))


if __name__ == "__main__":
    sys.exit(exit_status(main))
