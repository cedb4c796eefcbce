"""Declares a repository for each toolchain."""

load(":repository.bzl", "toolchain_repository")
load(":versions.bzl", "CUDA_TAGS", "PYTHON_TAGS")

def toolchain_repositories():
    """Declares every toolchain's repository, and fetches none."""
    for kind in ["clang", "cmake", "gcc", "mkl"]:
        toolchain_repository(
            name = "torchwheel_" + kind,
            kind = kind,
            lock = Label("//toolchains/{}:lock.json".format(kind)),
        )
    for kind, tags in [("cuda", CUDA_TAGS), ("python", PYTHON_TAGS)]:
        for tag in tags:
            toolchain_repository(
                name = "torchwheel_{}_{}".format(kind, tag),
                kind = kind,
                lock = Label("//toolchains/{}:{}.lock.json".format(kind, tag)),
            )
