"""Plans the actions that compile units and precompile headers."""

import posixpath
import re

from torchwheel.importer.graph.model import Unit
from torchwheel.importer.graph.unit_command import GPU_LANGUAGES, UnitCommand, parse_command
from torchwheel.importer.plan.artifacts import Artifacts
from torchwheel.importer.plan.model import Action, output_folder
from torchwheel.importer.plan.normalise import Normalised, Normaliser
from torchwheel.importer.plan.precompiled import Precompiled, PrecompiledChooser
from torchwheel.importer.plan.whole_compiles import WholeCompilePlanner
from torchwheel.importer.scan.macro_use import MacroUse
from torchwheel.importer.scan.scanner import Closure, Scanner
from torchwheel.recipe import Recipe
from torchwheel.recipe.interface import uses_cutlass

_MEGABYTES = {
    **dict.fromkeys(("ASM", "C", "OBJC"), 500),
    **dict.fromkeys(("CXX", "OBJCXX"), 1500),
    **dict.fromkeys(GPU_LANGUAGES, 3000),
}
_CUTLASS_MEGABYTES = 8000  # flash-attn's backward kernels reach 6,600.
_WARNING = re.compile(r"-W(?![alp],).*|-w|-pedantic.*")
# Actions run with this as PWD, so that clang records the same paths in every sandbox.
_CURRENT_FOLDER = "/proc/self/cwd"
_NO_TIMESTAMP = ("-Xclang", "-fno-pch-timestamp")
# With -fopenmp, LLVM runs this pass on every function, which takes minutes in a large unit.
NO_OPENMP_PASS = ("-mllvm", "-openmp-opt-disable")
# The host compiler sees nvcc's rewrite, which adds semicolons, spaces and a class for each lambda,
# and drops the kernels that call a function.
# nvcc puts -Xcompiler's flags before those that it forwards, so only those have the last word.
_QUIET_ON_NVCC_REWRITE = (
    "-Wno-unknown-warning-option",
    "-Wno-extra-semi",
    "-Wno-deprecated-copy",
    "-Wno-deprecated-literal-operator",
    "-Wno-unused-function",
)
_SETUPTOOLS_FOLDER = re.compile(r"/temp\.linux-[^/]+/")


def _unit_id(unit: Unit) -> str:
    """setuptools puts the Python's version into each object's path."""
    return posixpath.basename(output_folder(_SETUPTOOLS_FOLDER.sub("/temp/", unit.output)))


class CompilePlanner:
    def __init__(
        self,
        artifacts: Artifacts,
        recipe: Recipe,
        scanner: Scanner,
        macro_use: MacroUse,
        closures: dict[str, Closure],
    ) -> None:
        self._artifacts, self._scanner, self._closures = artifacts, scanner, closures
        self._normaliser = Normaliser(artifacts, recipe, scanner, macro_use)
        self._chosen: dict[str, Precompiled] = {}
        self._precompiled: dict[Precompiled, tuple[str, str]] = {}
        self._planned: set[str] = set()
        self.slow: set[str] = set()  # The objects that take minutes for each GPU architecture.
        self._recipe, self._whole = recipe, WholeCompilePlanner(artifacts)
        self._is_clang = recipe.build.row.variant.compiler == "clang"

    def choose_precompiled(self, chooser: PrecompiledChooser, units: list[Unit]) -> None:
        if self._is_clang:
            self._chosen = chooser.choose(units, self._closures, self._identify)

    def uses_python(self, output: str) -> bool:
        return output in self._closures and self._closures[output].may_use_python

    def plan_unit(self, unit: Unit) -> str:
        artifacts, command = self._artifacts, parse_command(unit)
        artifacts.path(unit.source)  # Fails clearly if nothing supplies it.
        closure = self._closures.get(unit.output) or self._scanner.scan(command, unit.source)
        is_heavy = unit.language in GPU_LANGUAGES and uses_cutlass(closure.files)
        usual = _CUTLASS_MEGABYTES if is_heavy else _MEGABYTES[unit.language]
        megabytes = self._recipe.unit_memory(unit.source) or usual
        message = f"Compiling {unit.source.removeprefix('source/')}"
        mnemonic = f"Torch{unit.language.title()}Compile"
        if closure.doubt:
            output = self._whole.plan(unit, closure, mnemonic, message, megabytes)
        else:
            normal = self._normaliser.normalise(command, closure, unit)
            own = [*self._own_flags(unit, normal), "-c", artifacts.path(unit.source)]
            name = posixpath.basename(unit.source) + ".o"
            output = self._add(mnemonic, message, command, normal, own, name, megabytes)
        if is_heavy or megabytes > _MEGABYTES["CUDA"]:
            self.slow.add(output)
        artifacts.plan.units.setdefault(unit.source.removeprefix("source/"), []).append(output)
        return output

    def _own_flags(self, unit: Unit, normal: Normalised) -> list[str]:
        own = []
        if unit.language == "CUDA":
            own = self._reproducible_nvcc(unit, normal)
            if self._is_clang and "-forward-unknown-to-host-compiler" in normal.flags:
                own += _QUIET_ON_NVCC_REWRITE
        elif unit.language == "HIP":
            # By default clang names a unit after its absolute path.
            own = [f"-cuid={_unit_id(unit)}"]
        elif unit.language == "SYCL":
            # By default it is random.
            own = [
                "-Xclang",
                f"-fsycl-unique-prefix=u{_unit_id(unit)}",
            ]
        elif precompiled := self._chosen.get(unit.output):
            header, binary = self._plan_precompiled(precompiled, unit)
            normal.inputs |= {header, binary}
            # clang reads back the precompiled files under their absolute paths.
            normal.prefix_maps += [
                m.replace("=", f"={_CURRENT_FOLDER}/", 1) for m in normal.prefix_maps
            ]
            own = ["-include-pch", binary, *_NO_TIMESTAMP]
        has_openmp = unit.language != "CUDA" and any(f.startswith("-fopenmp") for f in normal.flags)
        if has_openmp and self._is_clang and not self._recipe.build.quick:
            own += NO_OPENMP_PASS
        return own

    def _add(
        self,
        mnemonic: str,
        message: str,
        command: UnitCommand,
        normal: Normalised,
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

    def _reproducible_nvcc(self, unit: Unit, normal: Normalised) -> list[str]:
        normal.prefix_maps = [f"-Xcompiler={flag}" for flag in normal.prefix_maps]
        # nvcc names a unit after its first external symbol, or else after its process id.
        symbol = "torchwheel_unit_" + _unit_id(unit)
        text = f'__attribute__((visibility("hidden"))) void {symbol}() {{}}\n'
        header = self._artifacts.write("unit_name.h", text)
        normal.inputs.add(header)
        name = re.sub(r"[^\w./-]", "_", unit.source)
        return [
            *("-include", header, "--objdir-as-tempdir"),
            *("-Xcudafe", f"--orig_src_path_name={name}", "-Xcicc", f"--orig_src_path_name,{name}"),
        ]

    def _normalise_precompiled(self, precompiled: Precompiled, unit: Unit) -> Normalised:
        normal = self._normaliser.normalise(precompiled.command, precompiled.closure, unit)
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
