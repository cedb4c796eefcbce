# mypy: disable-error-code="import-not-found"
"""For each CMake option, a way to see from Python that it came out on."""

import os
import subprocess
import sys
from collections.abc import Callable

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

_LOOPBACK = "lo"
# Gloo reads its transport once in a process. With no certificate TLS fails, but in other words.
_TRY_TLS = (
    f"import torch; torch.distributed.ProcessGroupGloo.create_device(interface='{_LOOPBACK}')"
)


def _onednn_computes() -> bool:
    x = torch.randn(4, 4)
    return bool(torch.equal(x.to_mkldnn().relu().to_dense(), x.relu()))


def _xnnpack_computes() -> bool:
    x, weight = torch.randn(2, 8), torch.randn(4, 8)
    packed = torch.ops.prepacked.linear_clamp_prepack(weight)
    found = torch.ops.prepacked.linear_clamp_run(x, packed)
    return bool(torch.allclose(found, x @ weight.T, atol=1e-4))


def _flash_attention_computes() -> bool:
    query, key, value = torch.randn(3, 1, 2, 8, 16)
    with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
        found = torch.nn.functional.scaled_dot_product_attention(query, key, value)
    expected = (query @ key.mT / 4).softmax(-1) @ value
    cuda = torch.backends.cuda
    has_gpu_kernels = cuda.is_flash_attention_available() == cuda.is_built()
    return bool(has_gpu_kernels and torch.allclose(found, expected, atol=1e-4))


def _gloo_gathers() -> bool:
    os.environ["GLOO_SOCKET_IFNAME"] = _LOOPBACK
    distributed = torch.distributed
    distributed.init_process_group("gloo", store=distributed.HashStore(), rank=0, world_size=1)
    try:
        gathered = [torch.zeros(2)]
        distributed.all_gather(gathered, torch.ones(2))
        return bool(gathered[0].tolist() == [1, 1])
    finally:
        distributed.destroy_process_group()


def _gloo_knows_tls() -> bool:
    result = subprocess.run(
        [sys.executable, "-c", _TRY_TLS],
        env={**os.environ, "GLOO_DEVICE_TRANSPORT": "TCP_TLS"},
        capture_output=True,
        text=True,
        check=False,
    )
    return result.returncode == 0 or "transport/tcp/tls" in result.stderr


def _kineto_records() -> bool:
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        torch.ones(2).neg()
    names = {event.name for event in profile.events()}
    return bool(torch.profiler.kineto_available()) and "aten::neg" in names


PROBES: dict[str, Callable[[], object]] = {
    "USE_CUDA": lambda: torch.backends.cuda.is_built(),
    "USE_CUDNN": lambda: torch.backends.cudnn.version(),
    "USE_CUSPARSELT": lambda: torch.backends.cusparselt.version(),
    "USE_DISTRIBUTED": lambda: torch.distributed.is_available(),
    "USE_FBGEMM": lambda: "fbgemm" in torch.backends.quantized.supported_engines,
    "USE_FLASH_ATTENTION": _flash_attention_computes,
    "USE_GLOO": _gloo_gathers,
    "USE_GLOO_WITH_OPENSSL": _gloo_knows_tls,
    "USE_ITT": lambda: torch.profiler.itt.is_available(),
    "USE_KINETO": _kineto_records,
    "USE_LAPACK": lambda: torch._C.has_lapack,
    "USE_MAGMA": lambda: torch.cuda.has_magma,
    "USE_MKL": lambda: torch.backends.mkl.is_available(),
    "USE_MKLDNN": _onednn_computes,
    "USE_NCCL": lambda: torch.distributed.is_nccl_available() and torch.cuda.nccl.version(),
    "USE_NNPACK": lambda: "NNPACK is enabled" in torch.__config__.show(),
    "USE_NUMPY": lambda: torch.ones(1).numpy().tolist() == [1],
    "USE_OPENMP": lambda: "ATen parallel backend: OpenMP" in torch.__config__.parallel_info(),
    "USE_PYTORCH_QNNPACK": lambda: "qnnpack" in torch.backends.quantized.supported_engines,
    "USE_STATIC_MKL": lambda: torch.backends.mkl.is_available(),
    "USE_TENSORPIPE": lambda: hasattr(torch.distributed.rpc, "TensorPipeAgent"),
    "USE_XNNPACK": _xnnpack_computes,
}


def check(feature: str) -> object:
    """Gives the feature's version, where the probe reports one."""
    result = PROBES[feature]()
    assert result, f"{feature} was promised, and is off"
    return None if result is True else result
