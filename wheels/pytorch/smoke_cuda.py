# mypy: disable-error-code="import-not-found"
"""Checks of a CUDA wheel. All but the kernels run without a GPU or a driver."""

import ctypes
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import smoke_numerics
import torch
from smoke_support import TORCH_FOLDER, check_refuses_gpu, files_of, loaded_files
from torch.nn.attention import SDPBackend, sdpa_kernel

_TOOLKIT_LIBRARY = re.compile(
    r"lib(cu(blas|dart|dnn|fft|file|pti|rand|solver|sparse)|nccl|nv(JitLink|rtc|shmem|ToolsExt)).*\.so"
)
_ATTENTION_BACKENDS = {
    "USE_FLASH_ATTENTION": SDPBackend.FLASH_ATTENTION,
    "USE_MEM_EFF_ATTENTION": SDPBackend.EFFICIENT_ATTENTION,
}


def check_version(cuda: object) -> object:
    assert torch.version.cuda == cuda, f"torch.version.cuda is {torch.version.cuda}"
    return cuda or "none"


def checks(expected: dict[str, Any]) -> Iterator[tuple[str, Callable[[], object]]]:
    architectures, features, name = (expected[k] for k in ("architectures", "features", "name"))
    yield "architectures in the fat binary", partial(_check_architectures, architectures)
    if expected["bundle_nvidia"]:
        supplier, origin = name, "the wheel"
    else:
        supplier, origin = "nvidia", "their wheels"
        yield "no NVIDIA library in the wheel", partial(_check_nothing_bundled, name)
    yield f"NVIDIA's libraries load from {origin}", partial(_check_library_origins, supplier)
    yield "decoys on LD_LIBRARY_PATH lose", partial(_check_decoys_lose, supplier)
    if not torch.cuda.is_available():
        yield "without a GPU, asking for one is an error", check_refuses_gpu
        print("skipped: kernels on a GPU, since there is none")
        return
    capability = torch.cuda.get_device_capability()
    if not any(_runs_on(architecture, capability) for architecture in architectures):
        print(f"skipped: kernels on a GPU, since the wheel has none for capability {capability}")
        return
    yield from smoke_numerics.checks_on_gpu()
    for feature, backend in _ATTENTION_BACKENDS.items():
        if feature in features and capability >= (8, 0):
            yield f"{feature} on the GPU", partial(_check_attention, backend)


def _capability(architecture: str) -> tuple[int, int]:
    major, minor = re.findall(r"\d+", architecture)
    return int(major), int(minor)


def _runs_on(architecture: str, capability: tuple[int, int]) -> bool:
    built = _capability(architecture)
    return built <= capability and (built[0] == capability[0] or architecture.endswith("+PTX"))


def _images(option: str) -> Counter[tuple[int, int]]:
    command = [os.environ["CUOBJDUMP"], option, str(TORCH_FOLDER / "lib/libtorch_cuda.so")]
    listing = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return Counter(divmod(int(number), 10) for number in re.findall(r"\.sm_(\d+)", listing))


def _check_architectures(architectures: Sequence[str]) -> str:
    machine_code, ptx = _images("--list-elf"), _images("--list-ptx")
    units = max(machine_code.values())
    for found, promised in (
        (machine_code, architectures),
        (ptx, [name for name in architectures if name.endswith("+PTX")]),
    ):
        # A few files add architectures of their own, so only those of most files count.
        common = {capability for capability, count in found.items() if 2 * count > units}
        assert common == set(map(_capability, promised)), f"promised {promised}, found {found}"
    return ", ".join(architectures)


def _check_nothing_bundled(name: str) -> None:
    names = [file.name for file in files_of(name)]
    assert "libtorch_cuda.so" in names
    bundled = [name for name in names if _TOOLKIT_LIBRARY.match(name) or "libcuda.so" in name]
    assert not bundled, bundled


def _check_library_origins(prefix: str) -> str:
    # PyTorch loads this, and cuSOLVER with it, only when it first solves on a GPU.
    ctypes.CDLL(str(TORCH_FOLDER / "lib/libtorch_cuda_linalg.so"))
    from_wheels = files_of(prefix)
    loaded = {file for file in loaded_files() if _TOOLKIT_LIBRARY.match(file.name)}
    assert loaded and loaded <= from_wheels, f"from elsewhere: {loaded - from_wheels}"
    return f"{len(loaded)} libraries"


def _check_decoys_lose(prefix: str) -> str:
    """Like an older toolkit's library, a decoy loads and lacks the symbols that are needed."""
    names = {file.name for file in files_of(prefix) if _TOOLKIT_LIBRARY.match(file.name)}
    unrelated = next(file for file in loaded_files() if re.match(r"libm[.-]", file.name))
    program = "import smoke_cuda, sys; smoke_cuda._check_library_origins(sys.argv[1])"
    with tempfile.TemporaryDirectory() as decoys:
        for name in names:
            shutil.copy(unrelated, Path(decoys, name))
        search = ":".join(filter(None, [decoys, os.environ.get("LD_LIBRARY_PATH")]))
        variables = os.environ | {"LD_LIBRARY_PATH": search}
        variables["PYTHONPATH"] = str(Path(__file__).parent)
        subprocess.run([sys.executable, "-c", program, prefix], env=variables, check=True)
    return f"{len(names)} decoys"


def _check_attention(backend: SDPBackend) -> None:
    attend = torch.nn.functional.scaled_dot_product_attention
    inputs = torch.randn(3, 2, 4, 64, 32).half()
    with sdpa_kernel(backend):
        found = attend(*inputs.cuda())
    torch.testing.assert_close(found.float().cpu(), attend(*inputs.float()), atol=5e-3, rtol=5e-3)
