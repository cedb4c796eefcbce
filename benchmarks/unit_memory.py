"""Gives PyTorch's recipe the memory that the record shows for each unit that needs much."""

import json
import os
import sys
from pathlib import Path

from benchmarks.record_file import FOLDER, Record
from torchwheel.common.files import replacing
from torchwheel.host.errors import exit_status

RECORD, TABLE = f"{FOLDER}/cp312_cu126.jsonl", "wheels/pytorch/memory.json"
_ORDINARY_MEGABYTES = 1500


def table(record: Record) -> str:
    peaks: dict[str, int] = {}
    # The parts of an unfinished file may lack the largest.
    finished = {e.source for e in record.entries.values() if e.mnemonic.endswith("Compile")}
    for entry in (each for each in record.entries.values() if each.source in finished):
        peak = entry.peak_megabytes or 0
        is_large = entry.mnemonic.endswith("Compile") and peak > _ORDINARY_MEGABYTES
        if is_large or (peak and entry.mnemonic.startswith("Cuda")):
            peaks[entry.source] = max(peak, peaks.get(entry.source, 0))
    return json.dumps({"format": 1, "megabytes": peaks}, indent=1, sort_keys=True) + "\n"


def main() -> None:
    top = Path(os.environ["BUILD_WORKSPACE_DIRECTORY"])
    with replacing(top / TABLE) as file:
        file.write(table(Record.read(top / RECORD)).encode())


if __name__ == "__main__":
    sys.exit(exit_status(main))
