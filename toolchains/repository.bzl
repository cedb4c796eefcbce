"""The repository rule that turns a lock into a toolchain."""

load("//rules/private:download.bzl", "download_locked", "extract_locked", "read_lock")
load("//rules/private:run_tool.bzl", "run_tool")
load("//rules/private:unpacked.bzl", "unpack_once")
load(":supplied.bzl", "read_supplied", "unpack_supplied")
load(":versions.bzl", "BUILD_MACHINE", "MACOS", "TARGETS", "WITH_GCC")

_KINDS = ["clang", "cmake", "cuda", "gcc", "libraries", "mkl", "openblas", "python", "rocm", "xpu"]

# Wheels ship code of these kinds, and a conda package's licence lies outside its payload.
_SHIPPED_KINDS = ["clang", "cuda", "libraries", "mkl", "openblas", "rocm", "xpu"]

_BUILD = """\
load({macro}, "toolchain_targets")

package(default_visibility = ["//visibility:public"])

toolchain_targets(
    name = "toolchain",
    manifest = {manifest},
)
"""

_CC_BUILD = """\
load({macro}, "clang_cc_toolchain")

clang_cc_toolchain(
    name = "cc",
    target = {target},
)
"""

def _unpack(ctx, entries, packages):
    for entry, path in zip(entries, download_locked(ctx, entries, "downloads")):
        folder = packages + "/" + entry["name"]
        extract_locked(ctx, entry, path, folder)
        if ctx.attr.kind in _SHIPPED_KINDS and path.basename.endswith(".conda"):
            _extract_conda_info(ctx, path, folder)
        ctx.delete(path)
    return entries

def _assemble(ctx, supplied, target_locks, fetch):
    arguments = [ctx.attr.kind, "packages", ".", "--tag=" + ctx.attr.tag, "--target=" + ctx.attr.target]
    entries = read_lock(ctx, ctx.attr.lock)
    has_other_libraries = ctx.attr.kind == "cuda" and ctx.attr.target_locks
    if has_other_libraries and "nvidia-cuda-nvcc" not in [entry["name"] for entry in entries]:
        entries = [entry for entry in entries if entry["registry"] != "pypi"]
    pins = _unpack(ctx, entries, "packages")
    is_foreign = ctx.attr.target != BUILD_MACHINE
    lies_apart = ctx.attr.target_locks or (supplied and (is_foreign or ctx.attr.needs))
    for_target = "for_target" if lies_apart else "packages"
    for lock in target_locks:
        pins = pins + _unpack(ctx, read_lock(ctx, lock), for_target)
    pins = pins + unpack_supplied(ctx, supplied, for_target)
    if has_other_libraries and not is_foreign:
        unpack_supplied(ctx, supplied, "packages")  # It may hold a compiler as well.
    if for_target != "packages":
        arguments.append("--for-target=" + for_target)
    run_tool(ctx, "inputs.toolchains", arguments, progress = "Assembling " + ctx.attr.kind)
    for folder in ("downloads", "packages", "for_target"):
        ctx.delete(folder)
    manifest = json.decode(ctx.read("toolchain.json", watch = "no"))

    # With the pins in it, all that watches this file follows the lock.
    ctx.file("toolchain.json", json.encode_indent(manifest | {"pins": pins} | fetch), executable = False)

def _toolchain_repository_impl(ctx):
    supplied = read_supplied(ctx, ctx.attr.variable, "" if ctx.attr.target_locks else ctx.attr.needs)
    target_locks = [] if supplied and ctx.attr.needs else ctx.attr.target_locks

    # No pin fixes a supplied folder, so each fetch of one must count as another toolchain.
    fetch = {"fetch": _unique(ctx)} if [entry for entry in supplied if "://" not in entry] else {}
    locks = [read_lock(ctx, lock) for lock in [ctx.attr.lock] + target_locks]
    identity = [ctx.attr.kind, ctx.attr.tag, ctx.attr.target, ctx.attr.needs, locks]
    unpack_once(ctx, None if supplied else identity, lambda: _assemble(ctx, supplied, target_locks, fetch), Label(":repository.bzl"))
    described = json.decode(ctx.read("toolchain.json", watch = "no"))
    manifest = {key: value for key, value in described.items() if key not in ("fetch", "pins")}
    build = _BUILD.format(macro = repr(str(Label(":targets.bzl"))), manifest = repr(manifest))
    ctx.file("BUILD.bazel", build, executable = False)
    if ctx.attr.kind == "clang" and ctx.attr.target not in (MACOS, WITH_GCC):
        _write_cc_package(ctx, manifest)

def _unique(ctx):
    result = ctx.execute(["/bin/sh", "-c", 'read -r id </proc/sys/kernel/random/uuid && echo "$id"'])
    if result.return_code:
        fail("cannot read a random number from /proc: " + result.stderr)
    return result.stdout.strip()

def _write_cc_package(ctx, manifest):
    """It is apart, so that a wheel's build loads no rules_cc. Its tools must lie inside it."""
    for role, path in manifest["programs"].items():
        ctx.file("cc/bin/" + role, '#!/bin/sh\nexec "${{0%/cc/bin/*}}/root/{}" "$@"\n'.format(path))
    macro = repr(str(Label("//toolchains/clang:cc_toolchain.bzl")))
    ctx.file("cc/BUILD.bazel", _CC_BUILD.format(macro = macro, target = repr(ctx.attr.target)), executable = False)

def _extract_conda_info(ctx, package, folder):
    ctx.symlink(package, "outer/package.zip")
    ctx.extract("outer/package.zip", "outer")
    ctx.extract("outer/info-{}.tar.zst".format(package.basename.removesuffix(".conda")), folder)
    ctx.delete("outer")

toolchain_repository = repository_rule(
    implementation = _toolchain_repository_impl,
    doc = "Unpacks a lock's packages into a relocatable `root/`, which `toolchain.json` describes.",
    attrs = {
        "kind": attr.string(
            doc = "Which toolchain to assemble.",
            mandatory = True,
            values = _KINDS,
        ),
        "lock": attr.label(doc = "The packages to assemble it from.", mandatory = True),
        "needs": attr.string(doc = "What the user supplies whole. Without it, `target_locks` stand in, if there are any."),
        "tag": attr.string(doc = "The version that it must turn out to be, such as cu126."),
        "target": attr.string(doc = "What it builds for.", values = TARGETS),
        "target_locks": attr.label_list(doc = "The target's headers and libraries, if they lie apart."),
        "variable": attr.string(doc = "The variable that names the user's own files.", mandatory = True),
    },
)
