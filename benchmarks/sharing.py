"""Counts the compiles that each kind of change runs, with no outputs and a warm disk cache."""

import contextlib
import sys
from collections import Counter

from benchmarks.checkout import Checkout, parser
from benchmarks.edits import UNIT, edited
from torchwheel.host.errors import exit_status
from torchwheel.remote.report.schedule import Schedule

_CODE = "{old}\n[[maybe_unused]] static long edit_{new} = 1;\n"
_NIGHTLY = "{old}\nPyTorch.public_version = lambda self: '2.6.0.dev{new}'\n"
_OPERATORS = "pytorch/aten/src/ATen/native/native_functions.yaml"
# Its kernel is one that exists, so that no other file needs an edit.
_OPERATOR = """{old}
- func: edit_{new}(Tensor self) -> Tensor
  dispatch:
    CompositeExplicitAutograd: abs
  autogen: edit_{new}.out
  variants: function"""
# Each has the row to build, the file to edit, and that file's new text.
CHANGES = {
    "none": ("cp312_cpu", "", ""),
    "version": ("cp312_cpu", "checkout/wheels/pytorch/recipe.py", _NIGHTLY),
    "python-file": ("cp312_cpu", "pytorch/torch/nn/init.py", "{old}\nEDIT = {new}\n"),
    "unit": ("cp312_cpu", f"pytorch/{UNIT}", _CODE),
    "header": ("cp312_cpu", "pytorch/aten/src/ATen/native/Fill.h", _CODE),
    "function": ("cp312_cpu", _OPERATORS, _OPERATOR + "\n"),
    "method": ("cp312_cpu", _OPERATORS, _OPERATOR + ", method\n"),
    "tool": (
        "cp312_cpu",
        "checkout/tools/torchwheel/importer/configure/replay.py",
        "{old}\n# {new}\n",
    ),
    "python": ("cp310_cpu", "", ""),
    "cuda": ("cp312_cu126", "", ""),
    "cuda-unit": ("cp312_cu126", "pytorch/aten/src/ATen/native/cuda/FillKernel.cu", _CODE),
}
_NAMES_SHOWN = 8


def main() -> None:
    arguments = parser(f"{__doc__} The cache must hold the quick cp312_cpu.")
    arguments.add_argument("changes", nargs="*", choices=[*CHANGES, []], help="default: all")
    options = arguments.parse_args()
    checkout = Checkout(options.work)
    checkout.use_local_source()
    for name in options.changes or CHANGES:
        row, file, text = CHANGES[name]
        checkout.forget()
        with edited(options.work / file, text) if file else contextlib.nullcontext():
            build = checkout.build("--config=quick", f"//wheels:{row}", log=name)
        schedule = Schedule(build.steps)
        compiled = build.ran("Compile")
        targets = Counter(schedule.target(build.steps.index(step)) for step in compiled)
        others = Counter(step.mnemonic for step in build.ran() if step not in compiled)
        shown = [step.name for step in compiled] if len(compiled) <= _NAMES_SHOWN else dict(targets)
        cost = f"{len(compiled)} compiles in {build.child_cpu / 60:.1f} CPU minutes"
        print(f"{name}: {cost} {shown}; other actions {dict(others)}", flush=True)


if __name__ == "__main__":
    sys.exit(exit_status(main))
