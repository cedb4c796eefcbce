"""Describes a C++ toolchain that has no programs."""

load("@rules_cc//cc:cc_toolchain_config_lib.bzl", "tool_path")
load("@rules_cc//cc:defs.bzl", "cc_common")

_TOOLS = ["ar", "cpp", "gcc", "ld", "nm", "objdump", "strip"]

def _no_compiler_config_impl(ctx):
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx,
        compiler = "none",
        target_cpu = "k8",
        target_libc = "none",
        target_system_name = "none",
        tool_paths = [tool_path(name = name, path = "/bin/false") for name in _TOOLS],
        toolchain_identifier = "no_compiler",
    )

no_compiler_config = rule(
    implementation = _no_compiler_config_impl,
    doc = "The `toolchain_config` of a `cc_toolchain` that is analysed and never run.",
)
