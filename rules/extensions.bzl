"""The module extensions of rules_torchwheel."""

load("//rules/private:matrix_repositories.bzl", "declare_row_repositories", "read_matrix")
load(":repositories.bzl", "torchwheel_matrix", "torchwheel_tool_repositories", "torchwheel_toolchain_repositories")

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

def _projects_impl(ctx):
    for module in ctx.modules:
        for project in module.tags.matrix:
            torchwheel_matrix(project.name, project.file)
            declare_row_repositories(project.name, project.file, read_matrix(ctx, project.file))
    return ctx.extension_metadata(reproducible = True)

projects = module_extension(
    implementation = _projects_impl,
    doc = "Declares, for each matrix, the repository whose `MATRIX` goes to `torch_wheels`.",
    tag_classes = {
        "matrix": tag_class(
            doc = "One project.",
            attrs = {
                "file": attr.label(doc = "Its matrix.yaml.", mandatory = True),
                "name": attr.string(doc = "The repository's name, for `use_repo`.", mandatory = True),
            },
        ),
    },
)
