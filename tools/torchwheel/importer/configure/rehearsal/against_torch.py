"""What a project's back end is told when it builds against torch, and what it is held to."""

import re
from collections.abc import Iterator, Set

from packaging.requirements import Requirement

from torchwheel.common.paths import ROOT
from torchwheel.host.errors import TorchwheelError
from torchwheel.importer.configure.rehearsal.adapting import ROCM_HOME, WITHOUT_THREADS, Adaptation
from torchwheel.importer.configure.toolchain_options import required_flags
from torchwheel.importer.graph.model import Graph
from torchwheel.importer.request.toolset import TORCH, Toolset
from torchwheel.recipe import Build, parse_version
from torchwheel.wheel.torch_facts import VERSION_FILE, Torch, read_torch, torch_requirements

# Unless it is set, flash-attn and its kin download a wheel that was built for the official torch.
_FORCE_BUILD = re.compile(r"\b[A-Z][A-Z0-9_]*_FORCE_BUILD\b")
_SOUGHT_BY_TORCH = ("ccache", "hipcc", "icpx", "nvcc", "sccache")
_OF_A_SITE = ("torch-*/METADATA", "torch/lib/*", "torch.libs/*", "torch/include/ATen/Config.h")


def environment(build: Build) -> dict[str, str]:
    """A build machine's own GPU must decide nothing."""
    if not build.torch:
        return {}
    script = build.source / "setup.py"
    text = script.read_text("utf-8", errors="replace") if script.is_file() else ""
    variables = dict.fromkeys(sorted(_FORCE_BUILD.findall(text)), "TRUE")
    variables |= {"CUDA_VISIBLE_DEVICES": "", "MAX_JOBS": "4", "TORCH_NO_COMPILER_WRAPPER": "1"}
    architectures = ";".join(build.architectures)
    if build.cuda:
        variables |= {"FORCE_CUDA": "1", "TORCH_CUDA_ARCH_LIST": architectures}
    if build.rocm:
        variables |= {"FORCE_CUDA": "1", "PYTORCH_ROCM_ARCH": architectures}
        variables |= dict.fromkeys(("ROCM_HOME", "ROCM_PATH"), ROCM_HOME)
    return variables


def rocm_links(tools: Toolset) -> dict[str, str]:
    if TORCH not in tools or "rocm" not in tools:
        return {}
    home = ROCM_HOME.removeprefix(f"{ROOT}/")
    entries = (entry.name for entry in sorted(tools["rocm"].root.iterdir()))
    return {f"{home}/{n}": f"{ROOT}/tools/rocm/{n}" for n in entries} | {
        f"{home}/bin": f"{ROOT}/bin"
    }


def hipcc(tools: Toolset, build: Build) -> list[str]:
    """The command that stands for it. torch uses it only to compile."""
    if not (build.torch and build.rocm):
        return []
    flags = required_flags(tools, build.row.variant)["CMAKE_HIP_FLAGS"]
    return [
        tools.program("clang", "cxx_for_hip"),
        "-x",
        "hip",
        *(flag.strip('"') for flag in flags),
    ]


def adaptation(tools: Toolset, build: Build, cuda_host: str) -> Adaptation:
    kind, torch = (TORCH, build.torch) if build.torch else ("site", _among_requirements(tools))
    if not torch:
        return Adaptation(cuda_host)
    runtime = torch.openmp_runtime
    return Adaptation(
        cuda_host,
        is_extension=bool(build.torch),
        architectures=list(build.row.variant.architectures) if build.torch else [],
        is_quick=build.quick,
        shares_openmp=torch.uses_openmp,
        openmp_runtime=runtime and f"{ROOT}/tools/{kind}/{runtime}",
        is_serial=not runtime or (torch.has_gnu_openmp and build.row.variant.compiler == "clang"),
    )


def _among_requirements(tools: Toolset) -> Torch | None:
    """A matrix may have torch under build_requirements."""
    root = tools["site"].root
    if not (root / VERSION_FILE).is_file():
        return None
    found = (file for pattern in (VERSION_FILE, *_OF_A_SITE) for file in sorted(root.glob(pattern)))
    members = [file.relative_to(root).as_posix() for file in found]
    return read_torch(members, lambda name: (root / name).read_bytes())


def require_gpu_code(build: Build, graph: Graph, files: Set[str]) -> None:
    """Many packages build for the CPU alone, and say nothing, if they miss something of the GPU."""
    kernels = sorted(path for path in files if path.endswith((".cu", ".hip")))
    has_gpu_units = any(unit.language in ("CUDA", "HIP") for unit in graph.units)
    if build.torch and (build.cuda or build.rocm) and kernels and not has_gpu_units:
        raise TorchwheelError(
            f"{build.row.name} compiles nothing for the GPU, although the source has "
            f"{kernels[0].removeprefix('source/')}. Set the project's own switch under "
            "`environment`. If it is meant to have no GPU code, `exclude` those files."
        )


def unseen_programs(build: Build, names: list[str]) -> list[str]:
    """torch looks for every vendor's compiler, and for compilers' caches."""
    return [name for name in names if not (build.torch and name in _SOUGHT_BY_TORCH)]


def notices(build: Build, graph: Graph, adapted: Adaptation) -> Iterator[str]:
    arguments = (word for unit in graph.units for word in unit.arguments)
    if adapted.is_serial and any(WITHOUT_THREADS in word for word in arguments):
        cause, fix = (
            ("clang's code cannot use GCC's OpenMP", "Give the variant `compiler: gcc`")
            if adapted.openmp_runtime
            else ("the torch wheel holds no OpenMP", "Run `torchwheel repair` on that wheel")
        )
        yield f"warning: the project's own loops run on one thread, because {cause}. {fix}."
    if torch := build.torch:
        version = parse_version(torch.version).base_version
        for text in torch_requirements(graph.description["metadata"].encode()):
            if version not in Requirement(text).specifier:
                yield f"warning: the project asks for {text}, and is built against {torch.pin}."
