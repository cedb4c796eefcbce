"""Plans compiles, with commands cut down to what each unit really uses."""

import posixpath
import re
from dataclasses import dataclass

from torchwheel.errors import TorchwheelError
from torchwheel.graph.model import PRISTINE, Unit
from torchwheel.graph.paths import tool_of
from torchwheel.graph.unit_command import UnitCommand, parse_command
from torchwheel.plan.artifacts import Artifacts
from torchwheel.plan.model import MARK, SOURCE, Action, output_folder
from torchwheel.plan.precompiled import Precompiled, PrecompiledChooser
from torchwheel.scan.macro_use import MacroUse
from torchwheel.scan.scanner import Closure, Scanner
from torchwheel.scan.search import BESIDE, ROOT_FOLDER, Route

_MNEMONICS = {"C": "CCompile", "CXX": "CxxCompile", "ASM": "AsmCompile", "CUDA": "CudaCompile"}
_MEGABYTES = {"C": 500, "CXX": 1500, "ASM": 500, "CUDA": 3000}
_OPTIMISATION = re.compile(r"-O[0-3sgz]?|-Ofast")
_WARNING = re.compile(r"-W(?![alp],).*|-w|-pedantic.*")
# Actions run with this as PWD, so that clang records the same paths in every sandbox.
_CURRENT_FOLDER = "/proc/self/cwd"
_NO_TIMESTAMP = ("-Xclang", "-fno-pch-timestamp")


@dataclass
class _Normalised:
    flags: list[str]
    macros: list[str]
    folders: list[str]
    prefix_maps: list[str]
    inputs: set[str]
    tools: list[str]


class CompilePlanner:
    def __init__(
        self,
        artifacts: Artifacts,
        scanner: Scanner,
        macro_use: MacroUse,
        closures: dict[str, Closure],
    ) -> None:
        self._artifacts, self._scanner, self._macro_use = artifacts, scanner, macro_use
        self._closures = closures
        self._flags: dict[UnitCommand, tuple[list[str], set[str], set[str]]] = {}
        self._chosen: dict[str, Precompiled] = {}
        self._precompiled: dict[Precompiled, tuple[str, str]] = {}
        self._planned: set[str] = set()

    def choose_precompiled(self, chooser: PrecompiledChooser, units: list[Unit]) -> None:
        self._chosen = chooser.choose(units, self._closures, self._identify)

    def uses_python(self, output: str) -> bool:
        return output in self._closures and "python" in self._closures[output].tools

    def plan_unit(self, unit: Unit) -> str:
        artifacts, command = self._artifacts, parse_command(unit)
        source = artifacts.path(unit.source)
        closure = self._closures.get(unit.output) or self._scanner.scan(command, unit.source)
        normal = self._normalise(command, closure, unit)
        own = []
        if unit.language == "CUDA":
            own = self._reproducible_nvcc(unit, normal)
        elif precompiled := self._chosen.get(unit.output):
            header, binary = self._plan_precompiled(precompiled, unit)
            normal.inputs |= {header, binary}
            # clang reads back the precompiled files under their absolute paths.
            normal.prefix_maps += [
                m.replace("=", f"={_CURRENT_FOLDER}/", 1) for m in normal.prefix_maps
            ]
            own = ["-include-pch", binary, *_NO_TIMESTAMP]
        name = posixpath.basename(unit.source) + ".o"
        megabytes = artifacts.request.recipe.unit_memory(unit.source) or _MEGABYTES[unit.language]
        message = f"Compiling {unit.source.removeprefix('source/')}"
        mnemonic = "Torch" + _MNEMONICS[unit.language]
        output = self._add(
            mnemonic, message, command, normal, [*own, "-c", source], name, megabytes
        )
        artifacts.plan.units.setdefault(unit.source.removeprefix("source/"), []).append(output)
        return output

    def _add(
        self,
        mnemonic: str,
        message: str,
        command: UnitCommand,
        normal: _Normalised,
        own: list[str],
        name: str,
        megabytes: int,
    ) -> str:
        artifacts = self._artifacts
        program, inputs = artifacts.tool(command.compiler), sorted(normal.inputs)
        runs = [normal.macros, normal.folders, normal.flags, normal.prefix_maps]
        tools = artifacts.tool_identity(normal.tools)
        output = f"{output_folder(program, runs, own, inputs, tools)}/{name}"
        if output not in self._planned:
            self._planned.add(output)
            runs.append([*own, "-o", output])
            artifacts.plan.actions.append(
                Action(mnemonic, message, program, runs, inputs, normal.tools, [output], megabytes)
            )
        return output

    def _normalise(self, command: UnitCommand, closure: Closure, unit: Unit) -> _Normalised:
        artifacts = self._artifacts
        flags, named_inputs, named_tools = self._translated_flags(command)
        files = closure.files
        self._check_neighbours(closure, files, unit)
        tools = sorted(closure.tools | named_tools)
        layers = {artifacts.layer(route.layer) for route in closure.routes if route.layer}
        if artifacts.tree.layer(unit.source) != PRISTINE and unit.source in files:
            layers.add(artifacts.layer(artifacts.tree.layer(unit.source)))
        prefixes = [f"{SOURCE}/source/=", *(f"{layer}/=" for layer in sorted(layers))]
        prefixes += [f"{MARK}{kind}/={kind}/" for kind in tools]
        groups = [f"{kind}.compile" for kind in tools]
        return _Normalised(
            flags=flags,
            macros=self._macros(command, closure),
            folders=self._folders(command, closure),
            prefix_maps=[f"-ffile-prefix-map={prefix}" for prefix in prefixes],
            inputs=named_inputs.union(map(artifacts.path, files)),
            tools=[*groups, "cuda.nvcc", "cuda.run"] if command.language == "CUDA" else groups,
        )

    def _translated_flags(self, command: UnitCommand) -> tuple[list[str], set[str], set[str]]:
        if command not in self._flags:
            artifacts, flags = self._artifacts, list(command.flags)
            if artifacts.request.build.quick:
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
        options = {BESIDE: "-iquote"}
        if command.language == "CUDA":
            # nvcc has no -iquote.
            options = {BESIDE: "-I"}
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
                for name in {d.name for d in source.directives if d.quoted} if source else ():
                    if name in exposed and self._resolves_elsewhere(
                        unit, includer, name, exposed[name]
                    ):
                        raise TorchwheelError(
                            f'CMake target {unit.target}: in {unit.source}, #include "{name}" means '
                            f"both {exposed[name]} and, in {includer}, another file. That cannot be "
                            "imported. Include one of them by a longer path."
                        )

    def _resolves_elsewhere(self, unit: Unit, includer: str, name: str, path: str) -> bool:
        found = self._scanner.find(parse_command(unit), includer, name)
        return any(each.path != path and each.route is not None for each in found)

    def _reproducible_nvcc(self, unit: Unit, normal: _Normalised) -> list[str]:
        normal.prefix_maps = [f"-Xcompiler={flag}" for flag in normal.prefix_maps]
        # nvcc names a unit after its first external symbol, or else after its process id.
        symbol = "torchwheel_unit_" + posixpath.basename(output_folder(unit.output))
        text = f'__attribute__((visibility("hidden"))) void {symbol}() {{}}\n'
        header = self._artifacts.write("unit_name.h", text)
        normal.inputs.add(header)
        name = re.sub(r"[^\w./-]", "_", unit.source)
        return [
            *("-include", header, "--objdir-as-tempdir"),
            *("-Xcudafe", f"--orig_src_path_name={name}", "-Xcicc", f"--orig_src_path_name,{name}"),
        ]

    def _normalise_precompiled(self, precompiled: Precompiled, unit: Unit) -> _Normalised:
        normal = self._normalise(precompiled.command, precompiled.closure, unit)
        normal.flags = [flag for flag in normal.flags if not _WARNING.fullmatch(flag)]
        return normal

    def _identify(self, precompiled: Precompiled, unit: Unit) -> str:
        normal = self._normalise_precompiled(precompiled, unit)
        return output_folder(precompiled.text, normal.flags, normal.macros, normal.folders)

    def _plan_precompiled(self, precompiled: Precompiled, unit: Unit) -> tuple[str, str]:
        if precompiled not in self._precompiled:
            normal = self._normalise_precompiled(precompiled, unit)
            header = self._artifacts.write("precompiled.h", precompiled.text)
            normal.inputs.add(header)
            own = ["-w", "-fpch-instantiate-templates", *_NO_TIMESTAMP, "-x", "c++-header", header]
            binary = self._add(
                "TorchPrecompileHeader",
                f"Precompiling headers for {unit.target}",
                precompiled.command,
                normal,
                own,
                "precompiled.pch",
                _MEGABYTES["CXX"],
            )
            self._precompiled[precompiled] = (header, binary)
        return self._precompiled[precompiled]


def _without_optimisation(flags: list[str]) -> list[str]:
    """Projects add their own -O after CMake's. One that is passed on to another tool stays."""
    pairs = zip(["", *flags], flags, strict=False)
    kept = [
        f
        for before, f in pairs
        if (before.startswith("-X") and "=" not in before) or not _OPTIMISATION.fullmatch(f)
    ]
    return [*kept, "-O0"]
