"""Cuts a compile's command and inputs down to what the unit really uses."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import dataclass

from torchwheel.common.paths import tool_of
from torchwheel.host.errors import TorchwheelError
from torchwheel.importer.configure.toolchain_options import UNOPTIMISED_DEVICE_CODE
from torchwheel.importer.graph.model import PRISTINE, Unit
from torchwheel.importer.graph.unit_command import UnitCommand, parse_command
from torchwheel.importer.plan.artifacts import Artifacts
from torchwheel.importer.plan.model import MARK, SOURCE
from torchwheel.importer.scan.macro_use import MacroUse
from torchwheel.importer.scan.scanner import Closure, Scanner
from torchwheel.importer.scan.search import BESIDE, ROOT_FOLDER, Route
from torchwheel.recipe import Recipe

_OPTIMISATION = re.compile(r"-O[0-3sgz]?|-Ofast")
_BLANKET = re.compile(r"(?:^|(?<=[=,]))-Werror(?=$|,)")
_NVCC_WARNINGS = re.compile(r"[a-z][a-z,-]*")
_PASSES_ON = re.compile(r"-X[^=]*")


@dataclass
class Normalised:
    flags: list[str]
    macros: list[str]
    folders: list[str]
    prefix_maps: list[str]
    inputs: set[str]
    tools: list[str]


class Normaliser:
    def __init__(
        self, artifacts: Artifacts, recipe: Recipe, scanner: Scanner, macro_use: MacroUse
    ) -> None:
        self._artifacts, self._scanner, self._macro_use = artifacts, scanner, macro_use
        self._recipe = recipe
        self._flags: dict[UnitCommand, tuple[list[str], set[str], set[str]]] = {}

    def normalise(self, command: UnitCommand, closure: Closure, unit: Unit) -> Normalised:
        artifacts = self._artifacts
        flags, named_inputs, named_tools = self._translated_flags(command)
        files = closure.files
        if artifacts.tree.has_tool_files:
            files = {path for path in files if not tool_of(path)}
        if command.language == "CUDA" and self._recipe.needs_device_optimiser(files):
            flags = [flag for flag in flags if flag not in UNOPTIMISED_DEVICE_CODE]
        self._check_neighbours(closure, files, unit)
        tools = sorted(closure.tools | named_tools)
        layers = {artifacts.layer(route.layer) for route in closure.routes if route.layer}
        if unit.source in files and artifacts.tree.layer(unit.source) != PRISTINE:
            layers.add(artifacts.layer(artifacts.tree.layer(unit.source)))
        prefixes = [f"{SOURCE}/source/=", *(f"{layer}/=" for layer in sorted(layers))]
        prefixes += [f"{MARK}{artifacts.compiled_kind(kind)}/={kind}/" for kind in tools]
        groups = [f"{artifacts.compiled_kind(kind)}.compile" for kind in tools]
        if command.language == "CUDA":
            groups += ["cuda.nvcc", "cuda.run"]
            groups += ["clang.nvcc"] if artifacts.tools["cuda"].has_program("host") else []
        elif command.language == "HIP":
            groups += ["rocm.hipcc", "clang.hip"]
        return Normalised(
            flags=flags,
            macros=self._macros(command, closure),
            folders=self._folders(command, closure),
            prefix_maps=[f"-ffile-prefix-map={prefix}" for prefix in prefixes],
            inputs=named_inputs.union(map(artifacts.path, files)),
            tools=groups,
        )

    def _translated_flags(self, command: UnitCommand) -> tuple[list[str], set[str], set[str]]:
        if command not in self._flags:
            artifacts, flags = self._artifacts, without_blanket_errors(command.flags)
            if self._recipe.build.quick:
                flags = _without_optimisation(flags)
            inputs: set[str] = set()
            tools: set[str] = set()
            flags = [artifacts.translate(flag, inputs, tools) for flag in flags]
            for option, name in command.forced:
                flags += [option, artifacts.path(name) if artifacts.exists(name) else name]
            self._flags[command] = (flags, inputs, tools)
        return self._flags[command]

    def _macros(self, command: UnitCommand, closure: Closure) -> list[str]:
        definitions = {name: argument or name for name, argument in command.macros.items()}
        used = self._macro_use.used(definitions, closure)
        return [f"-D{a}" if (a := command.macros[name]) else f"-U{name}" for name in sorted(used)]

    def _folders(self, command: UnitCommand, closure: Closure) -> list[str]:
        order = {folder: index for index, folder in enumerate((*command.folders, ROOT_FOLDER))}

        def place(route: Route) -> str:
            if tool_of(route.folder.path):
                return self._artifacts.tool(route.folder.path)
            return posixpath.normpath(f"{self._artifacts.layer(route.layer)}/{route.folder.path}")

        # Within a folder the source tree comes last, since the other layers overwrite it.
        routes = sorted(
            (order.get(r.folder, -1), r.layer == PRISTINE, place(r), r.folder.option)
            for r in closure.routes
        )
        # nvcc has no -iquote.
        options = {BESIDE: "-I" if command.language == "CUDA" else "-iquote"}
        return [word for *_, path, option in routes for word in (options.get(option, option), path)]

    def _check_neighbours(self, closure: Closure, files: set[str], unit: Unit) -> None:
        """A folder added for a generated neighbour must not capture another file's include."""
        tree = self._artifacts.tree
        for (option, folder), layer in closure.routes:
            if option != BESIDE:
                continue
            exposed = {
                path.removeprefix(folder + "/"): path
                for path in files
                if path.startswith(folder + "/") and tree.layer(path) == layer
            }
            for includer in closure.views:
                source = tree.source(includer)
                names = {d.name for d in source.directives if d.quoted} if source else set()
                for name in sorted(names & exposed.keys()):
                    self._require_same(unit, includer, name, exposed[name])

    def _require_same(self, unit: Unit, includer: str, name: str, path: str) -> None:
        found = self._scanner.find(parse_command(unit), includer, name)
        if any(each.path != path and each.route is not None for each in found):
            raise TorchwheelError(
                f'CMake target {unit.target}: in {unit.source}, #include "{name}" means both '
                f"{path} and, in {includer}, another file. That cannot be imported. Include one "
                "of them by a longer path."
            )


def without_blanket_errors(flags: Sequence[str]) -> list[str]:
    """A project sets -Werror for the warnings of its own compiler, and ours has others.

    nvcc's own -Werror takes a value, and stays.
    """
    lenient = []
    for flag, following in zip(flags, [*flags[1:], ""], strict=False):
        if flag != "-Werror" or not _NVCC_WARNINGS.fullmatch(following):
            flag = _BLANKET.sub("-Wno-error", flag)
        lenient.append(flag)
    return lenient


def _without_optimisation(flags: list[str]) -> list[str]:
    """Projects add their own -O after CMake's. One that is passed on to another tool stays."""
    pairs = zip(["", *flags], flags, strict=False)
    kept = [f for last, f in pairs if _PASSES_ON.fullmatch(last) or not _OPTIMISATION.fullmatch(f)]
    return [*kept, "-O0"]
