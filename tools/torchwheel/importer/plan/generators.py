"""Plans the action of a custom command."""

import dataclasses
import json

from torchwheel.common.paths import ROOT
from torchwheel.importer.graph.model import PRISTINE, Generator
from torchwheel.importer.plan.artifacts import Artifacts
from torchwheel.importer.plan.model import MARK, Action, output_folder

_MEGABYTES = 1000
# Besides these, every kind has the one group "run".
_GROUPS = {
    "clang": ["clang.link"],
    "cuda": ["cuda.compile", "cuda.nvcc", "cuda.run", "cuda.link"],
    "rocm": ["rocm.compile", "rocm.hipcc", "rocm.link"],
    "mkl": ["mkl.compile", "mkl.link"],
    "xpu": ["xpu.link"],
    "openblas": ["openblas.compile", "openblas.link", "openblas.bundle"],
}


def plan_generator(artifacts: Artifacts, generator: Generator) -> str:
    inputs = {path: artifacts.path_from(path, who) for path, who in generator.inputs.items()}
    kinds = {kind: artifacts.shared_kind(kind) for kind in generator.tools}
    groups = [g for kind in kinds.values() for g in _GROUPS.get(kind, [f"{kind}.run"])]
    native = artifacts.tools.native_clang
    groups += [f"{native}.run", f"{native}.bundle"]
    # The lists of source inputs and of outputs stay out of the path. A new one would otherwise
    # move every output, and so recompile the users of files that did not change.
    made = sorted(
        _without_outputs(generator, path, artifacts.plan.texts.get(file, "")) or file
        for path, file in inputs.items()
        if generator.inputs[path] != PRISTINE
    )
    folder = output_folder(
        generator.command, generator.environment, made, artifacts.tool_identity(groups)
    )
    specification = {
        # Which target reaches the command first differs between rows.
        "generator": vars(dataclasses.replace(generator, name=min(generator.outputs), target=""))
        | {"inputs": {path: who and "made" for path, who in generator.inputs.items()}},
        "inputs": inputs,
        "tools": {kind: MARK + name for kind, name in (kinds | {native: native}).items()},
        "output": folder,
    }
    specification_file = artifacts.write("generator.json", json.dumps(specification))
    outputs = [f"{folder}/{path}" for path in sorted(generator.outputs)]
    artifacts.plan.actions.append(
        Action(
            mnemonic="TorchGenerate",
            message=f"Generating {generator.name} (CMake target {generator.target})",
            program=None,
            arguments=[["torchwheel.importer.configure.replay", specification_file]],
            inputs={specification_file, *inputs.values()},
            tools=groups,
            outputs=outputs,
            megabytes=_MEGABYTES,
        )
    )
    artifacts.plan.targets.setdefault(generator.target, []).extend(outputs)
    return folder


def _without_outputs(generator: Generator, path: str, text: str) -> str | None:
    """Gives the rest of a file that lists outputs for CMake, as torchgen writes and reads back."""
    if not path.endswith(".cmake") or path in generator.command:  # Then it may steer the command.
        return None
    outputs = {f'"{ROOT}/{output}"' for output in generator.outputs}
    lines = text.splitlines()
    rest = [line for line in lines if line.strip() not in outputs]
    return "\n".join([path, *rest]) if rest != lines else None
