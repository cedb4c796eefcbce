"""y += a * x on the CPU with OpenMP, or on a GPU with CUDA or HIP."""

from typing import Any

from ._core import built_with_cuda, built_with_cxx11_abi, gpu_count, run

__all__ = ["built_with_cuda", "built_with_cxx11_abi", "gpu_count", "saxpy"]


def saxpy(a: float, x: Any, y: Any, device: str = "cpu") -> int:
    """Adds `a * x` to the buffer `y`, and returns how many CPU threads did the arithmetic."""
    if device not in ("cpu", "cuda"):
        raise ValueError(f"device must be 'cpu' or 'cuda', not {device!r}")
    return run(a, x, y, device == "cuda")
