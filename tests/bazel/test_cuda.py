"""What is particular to CUDA files, through Bazel."""

import re

from tests.bazel.tiny import FILES, KERNEL

LAMBDA = """
    bool is_less(int left, unsigned right) { return left < right; }
    __host__ __device__ static int only_on_device() { return 1; }
    template <typename F> __global__ void apply(F function) { function(); only_on_device(); }
    void launch_lambda() {
        auto function = [] __host__ __device__ () { return 1; };
        apply<<<1, 1>>>(function);
    }
"""
STRICT = """
    target_compile_options(tiny PRIVATE
        $<$<COMPILE_LANGUAGE:CUDA>:--expt-extended-lambda -Wall -Wextra -Wdeprecated -Wextra-semi>)
"""


def test_a_file_that_includes_cutlass_gives_the_same_wheel_in_parts(tiny):
    def built(folder):
        kernel = f'{KERNEL}\n#include "{folder}/cutlass.h"\n'
        edits = {f"src/{folder}/cutlass.h": "", "src/kernel.cu": kernel}
        return tiny.build(edits, row="cp312_cu126")

    whole, parts = built("other"), built("include/cutlass")

    assert "TorchCudaPart" not in {entry["mnemonic"] for entry in whole.ran}
    assert "TorchCudaPart" in {entry["mnemonic"] for entry in parts.ran}
    assert parts.content == whole.content


def test_only_the_projects_own_code_is_warned_of_and_not_nvccs_rewrite(tiny):
    edits = {"src/kernel.cu": KERNEL + LAMBDA, "CMakeLists.txt": FILES["CMakeLists.txt"] + STRICT}

    printed = tiny.build(edits, row="cp312_cu126").printed

    assert set(re.findall(r"\[-W([\w-]+)\]", printed)) == {"sign-compare"}
