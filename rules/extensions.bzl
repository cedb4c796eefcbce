"""The module extensions of rules_torchwheel."""

load(":repositories.bzl", "torchwheel_tool_repositories", "torchwheel_toolchain_repositories")

def _tools_impl(ctx):
    torchwheel_tool_repositories()
    return ctx.extension_metadata(reproducible = True)

# An extension of its own, so that other extensions can run our tools.
tools = module_extension(
    implementation = _tools_impl,
    doc = "Declares `@torchwheel_tool_python`, the interpreter that runs our tools.",
)

def _toolchains_impl(ctx):
    torchwheel_toolchain_repositories()
    return ctx.extension_metadata(reproducible = True)

toolchains = module_extension(
    implementation = _toolchains_impl,
    doc = "Declares the toolchains' repositories. Each is fetched when a target first needs it.",
)
