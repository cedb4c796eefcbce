# mypy: disable-error-code="import-not-found"
"""Checks an installed PyTorch wheel. Its one argument is a JSON file of what the build promised.

This file and its smoke_*.py companions run on the wheel's Python, which may be 3.9. What they
import exists only in the test's environment.
"""

import ctypes
import importlib.metadata
import importlib.util
import json
import sys
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import smoke_cuda
import smoke_extension
import smoke_features
import smoke_numerics
import smoke_rocm
import torch


def check_version(name: str, version: str, commit: object) -> str:
    assert torch.version.git_version == (commit or "Unknown"), torch.version.git_version
    found = (importlib.metadata.version(name), str(torch.__version__))
    assert found == (version, version), f"the metadata and torch.__version__ say {found}"
    assert Path(sys.prefix) in Path(torch.__file__).parents, torch.__file__
    return version


def check_cxx11_abi(promised: bool) -> str:
    assert torch.compiled_with_cxx11_abi() == promised
    return "on" if promised else "off"


def check_other_packages() -> None:
    # Upstream's functorch._C refuses to initialise on Python 3.12, so it is only loaded.
    extension = importlib.util.find_spec("functorch._C")
    is_optional = torch.__version__ >= (2, 7)  # A later release moved it into torch._C.
    assert ctypes.CDLL(extension.origin).PyInit__C if extension else is_optional
    packaged = Path(importlib.import_module("torchgen").__path__[0], "packaged")
    assert (packaged / "ATen/native/native_functions.yaml").is_file()


def check_numpy_exchange() -> None:
    import numpy as np

    array = np.arange(4, dtype=np.float32)
    tensor = torch.from_numpy(array).mul_(2)
    assert array.tolist() == [0, 2, 4, 6]
    assert np.shares_memory(tensor.numpy(), array)


def checks(expected: dict[str, Any]) -> Iterator[tuple[str, Callable[[], object]]]:
    yield (
        "version",
        partial(check_version, expected["name"], expected["version"], expected["commit"]),
    )
    yield "C++11 ABI", partial(check_cxx11_abi, expected["cxx11_abi"])
    yield "autograd", partial(smoke_numerics.check_autograd, "cpu")
    yield "training", partial(smoke_numerics.check_training, "cpu")
    features = expected["features"]
    if importlib.util.find_spec("numpy") is None:
        print("skipped: linear algebra and USE_NUMPY, since test_requirements has no NumPy")
        features = [feature for feature in features if feature != "USE_NUMPY"]
    else:
        yield "linear algebra", partial(smoke_numerics.check_linear_algebra, "cpu")
        yield "NumPy exchange", check_numpy_exchange
    yield "functorch and torchgen", check_other_packages
    for feature in features:
        if feature in smoke_features.PROBES:
            yield feature, partial(smoke_features.check, feature)
        else:
            print(f"skipped: {feature} has no probe that runs on the CPU")
    yield "a g++ extension builds and loads", smoke_extension.build_and_load
    yield "it calls const_data_ptr<float>()", smoke_extension.check_data_pointer
    yield "c10::Error crosses both ways", smoke_extension.check_exceptions
    yield "parallel_for uses two threads", smoke_extension.check_threads
    yield "one OpenMP runtime", smoke_extension.check_one_openmp_runtime
    yield "CUDA version", partial(smoke_cuda.check_version, expected["cuda"])
    if expected["cuda"]:
        yield from smoke_cuda.checks(expected)
    yield "ROCm version", partial(smoke_rocm.check_version, expected["rocm"])
    if expected["rocm"]:
        yield from smoke_rocm.checks(expected)


def main() -> int:
    failures = []
    for name, check in checks(json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))):
        try:
            detail = check()
        except Exception:
            failures.append(name)
            print(f"FAILED: {name}\n{traceback.format_exc()}")
        else:
            print(f"ok: {name}" + (f" ({detail})" if detail else ""))
    print(f"failed: {', '.join(failures)}" if failures else "all checks passed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
