"""Checks an installed saxpy wheel. Its one argument is a JSON file of what the build promised."""

import importlib.metadata
import json
import math
import os
import platform
import random
import re
import struct
import subprocess
import sys
import sysconfig
from array import array
from pathlib import Path
from typing import Any

import saxpy

LIBRARY = Path(saxpy.__file__).with_name("libsaxpy.so")
SPIR_V = struct.pack("<L", 0x07230203)


def check_results(device: str) -> None:
    generator = random.Random(0)
    for count in (0, 1, 257, 20_003):
        x, y = (array("f", [generator.random() for _ in range(count)]) for _ in range(2))
        expected = [y[i] + 2.5 * x[i] for i in range(count)]
        saxpy.saxpy(2.5, x, y, device)
        assert all(math.isclose(y[i], expected[i], abs_tol=1e-5) for i in range(count))

    if sys.hexversion >= 0x030C0000:  # Before 3.12, nothing built in is a buffer of float16.
        every_half = array("H", range(2**16)).tobytes()
        y = array("f", bytes(4 * 2**16))
        saxpy.saxpy(1.0, memoryview(every_half).cast("e"), y, device)
        for index, (half,) in enumerate(struct.iter_unpack("e", every_half)):
            assert y[index] == half or (math.isnan(y[index]) and math.isnan(half))
    print(f"ok: results on {device}")


def check_threads() -> None:
    # pyproject.toml lowers the threshold from CMake's default to 4096.
    for count, threads in ((4095, 1), (4096, 2)):
        assert saxpy.saxpy(1.0, array("f", [1]) * count, array("f", [1]) * count) == threads
    print("ok: two OpenMP threads")


def check_refuses_gpu() -> None:
    try:
        saxpy.saxpy(1.0, array("f", [1]), array("f", [1]), "cuda")
    except RuntimeError as error:
        print(f"ok: no GPU, and the error says so ({error})")
    else:
        raise AssertionError("device='cuda' succeeded without a GPU")


def check_gpu() -> None:
    try:
        check_results("cuda")
    except RuntimeError as error:
        # check_machine_code has found every promised architecture, so this GPU is none of them.
        if "no kernel image" not in str(error):
            raise
        print(f"skipped: results on a GPU that the wheel was not built for ({error})")


def check_machine_code(expected: dict[str, Any]) -> None:
    assert expected["platform"].endswith(platform.machine())
    if sysconfig.get_config_var("Py_GIL_DISABLED"):
        assert not sys._is_gil_enabled()  # type: ignore[attr-defined]
    content, found = LIBRARY.read_bytes(), set()
    if expected["rocm"]:
        found = {name.decode() for name in re.findall(rb"amdgcn-amd-amdhsa--(gfx\w{3,4})", content)}
    # Each compiler starts OpenMP's threads in its own way.
    assert (b"GOMP_parallel" in content) == (".gcc" in expected["version"])
    assert (SPIR_V in content) == expected["xpu"]
    if expected["cuda"]:
        command = [os.environ["CUOBJDUMP"], "--list-elf", str(LIBRARY)]
        names = re.findall(r"\.sm_(\d+)(\da?)", subprocess.check_output(command, text=True))
        found = set(map(".".join, names))
    # cuobjdump lists a family, such as 10.0f, without its letter.
    wanted = {re.sub(r"(?<=\.\d)f|\+PTX", "", name) for name in expected["architectures"]}
    assert found == wanted, found
    print("ok: code for", platform.machine(), *sorted(found))


def main() -> None:
    expected = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    assert importlib.metadata.version(expected["name"]) == expected["version"]
    assert saxpy.built_with_cuda() == bool(expected["architectures"] or expected["xpu"])
    assert saxpy.built_with_cxx11_abi() == expected["cxx11_abi"]
    check_machine_code(expected)
    check_results("cpu")
    check_threads()
    if saxpy.gpu_count():
        check_gpu()
    else:
        check_refuses_gpu()


if __name__ == "__main__":
    main()
