"""PyTorch's release for macOS configures on a supplied SDK, here one of stubs."""

import re

from tests.bazel.stub_sdk import write_sdk

# The definitions in the official 2.6.0 wheel, but for NNPACK, which the default source lacks.
OFFICIAL = {
    **dict.fromkeys(("BLAS_F2C", "BLAS_USE_CBLAS_DOT", "BUILD_WITH_BLAS"), "1"),
    **dict.fromkeys(("BUILD_WITH_LAPACK", "PARALLEL_OPENMP", "POCKETFFT_ENABLED"), "1"),
    **dict.fromkeys(("MKL_ENABLED", "MKL_SEQUENTIAL", "MKLDNN_ACL_ENABLED"), "0"),
    **dict.fromkeys(("MKLDNN_ENABLED", "PARALLEL_NATIVE"), "0"),
}


def test_it_has_the_official_configuration_and_links_c10(in_checkout, tmp_path):
    def repository(name):
        return next(tmp_path.glob(f"output/external/*{name}"))

    in_checkout("build", "--nobuild", "//examples/saxpy:cp312_macos_arm64")
    sdk = tmp_path / "MacOSX.sdk"
    write_sdk(repository("torchwheel_clang_macos_arm64") / "root/compile/sysroot", sdk)
    supplied = f"--repo_env=TORCHWHEEL_CLANG_MACOS_ARM64={sdk}"

    in_checkout("build", supplied, "--output_groups=target:c10", "//wheels:cp312_macos_arm64")

    assert list(tmp_path.glob("bin/wheels/*/*/libc10.dylib"))
    configure = repository("pytorch_cp312_macos_arm64_release_default_configure")
    assert re.search(r"USE_MPS +: ON", (configure / "cmake.log").read_text())
    header = (configure / "configured/source/aten/src/ATen/Config.h").read_text()
    ours = dict(re.findall(r"#define AT_(\w+)(?:\(\))? (\d)", header))
    assert ours == OFFICIAL | {"NNPACK_ENABLED": "0"}
