# mypy: disable-error-code="import-not-found"
"""Checks of a ROCm wheel. All but the kernels run without a GPU or a driver."""

import mmap
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import smoke_numerics
import torch
from smoke_support import TORCH_FOLDER, check_refuses_gpu, files_of, loaded_files

_ROCM_LIBRARY = re.compile(r"lib(amd_comgr|amdhip64|hip|hsa-|MIOpen|rccl|roc).*\.so")
_GPU = r"gfx[0-9a-f]{3,4}"


def check_version(rocm: object) -> object:
    found = torch.version.hip
    assert str(found).split(".")[:2] == str(rocm).split(".")[:2], f"torch.version.hip is {found}"
    return found or "none"


def checks(expected: dict[str, Any]) -> Iterator[tuple[str, Callable[[], object]]]:
    architectures, files = expected["architectures"], files_of(expected["name"])
    yield "architectures in libtorch_hip.so", partial(_check_architectures, architectures)
    yield "ROCm's libraries load from the wheel", partial(_check_library_origins, files)
    yield "rocBLAS has its kernels", partial(_check_rocblas_kernels, architectures)
    if not torch.cuda.is_available():
        yield "without a GPU, asking for one is an error", check_refuses_gpu
        print("skipped: kernels on a GPU, since there is none")
        return
    gpu = torch.cuda.get_device_properties(0).gcnArchName.partition(":")[0]
    if gpu not in architectures:
        print(f"skipped: kernels on a GPU, since the wheel has none for {gpu}")
        return
    yield from smoke_numerics.checks_on_gpu()


def _check_architectures(architectures: Sequence[str]) -> str:
    declared = torch._C._cuda_getArchFlags().split()
    assert set(declared) == set(architectures), f"promised {architectures}, declared {declared}"
    with (
        open(TORCH_FOLDER / "lib/libtorch_hip.so", "rb") as file,
        mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as content,
    ):
        found = {name.decode() for name in re.findall(f"amdhsa--({_GPU})".encode(), content)}
        if not found and content.find(b"CCOB") >= 0:
            return f"{', '.join(declared)}, as declared; the code is compressed, and was not read"
    assert found == set(architectures), f"promised {architectures}, found {found}"
    return ", ".join(architectures)


def _check_library_origins(files: set[Path]) -> str:
    loaded = {file for file in loaded_files() if _ROCM_LIBRARY.match(file.name)}
    assert loaded and loaded <= files, f"from elsewhere: {loaded - files}"
    return f"{len(loaded)} libraries"


def _check_rocblas_kernels(architectures: Sequence[str]) -> str:
    (rocblas,) = (file for file in loaded_files() if file.name.startswith("librocblas"))
    names = [file.name for file in rocblas.with_name("rocblas").rglob("*")]
    found = set(re.findall(_GPU, " ".join(names)))
    assert found == set(architectures), f"promised {architectures}, found {found}"
    return f"{len(names)} files"
