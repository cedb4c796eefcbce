"""Declares a repository for each toolchain."""

load(":repository.bzl", "toolchain_repository")
load(":versions.bzl", "TOOLCHAINS")

def _lock(kind, stem):
    return Label("//toolchains/{}:{}lock.json".format(kind, stem + "." if stem else ""))

def toolchain_repositories():
    """Declares every toolchain's repository, and fetches none."""
    for toolchain in TOOLCHAINS:
        name = "torchwheel_" + toolchain.name
        toolchain_repository(
            name = name,
            kind = toolchain.kind,
            lock = _lock(toolchain.kind, toolchain.lock),
            needs = toolchain.needs,
            tag = toolchain.tag,
            target = toolchain.target,
            target_locks = [_lock(toolchain.kind, stem) for stem in toolchain.target_locks],
            # A whole ROCm has whichever libraries it has, so `rocm_maths` does not rename its variable.
            variable = (name.removesuffix("_maths") if toolchain.needs else name).upper(),
        )
