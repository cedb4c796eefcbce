"""Analysis tests of toolchain resolution."""

load("@bazel_skylib//lib:unittest.bzl", "analysistest", "asserts")
load("//toolchains:resolve.bzl", "RowToolchainsInfo", "row_toolchains")

def _row_test_impl(ctx):
    env = analysistest.begin(ctx)
    by_kind = analysistest.target_under_test(env)[RowToolchainsInfo].by_kind
    asserts.equals(
        env,
        {kind: manifest.label for manifest, kind in ctx.attr.manifests.items()},
        {kind: toolchain.manifest.owner for kind, toolchain in by_kind.items()},
    )
    for toolchain in by_kind.values():
        for folder in depset(transitive = toolchain.groups.values()).to_list():
            asserts.true(env, folder.is_source, "a generated path would differ between rows")
            asserts.equals(env, toolchain.root, folder.dirname)
    return analysistest.end(env)

_row_test = analysistest.make(
    _row_test_impl,
    attrs = {
        "manifests": attr.label_keyed_string_dict(
            doc = "The toolchain.json of each expected toolchain, with its kind.",
            allow_files = True,
        ),
    },
)

def _row(name, expected, **row):
    row_toolchains(name = name + "_row", tags = ["manual"], **row)
    _row_test(
        name = name,
        size = "small",
        manifests = {
            "@torchwheel_{}//:toolchain.json".format(repository): repository.partition("_")[0]
            for repository in ["clang", "cmake"] + expected
        },
        target_under_test = name + "_row",
    )
    return name

def resolve_test_suite(name):
    """Declares the tests.

    Args:
      name: The suite's name.
    """
    native.test_suite(name = name, tests = [
        _row("cpu_row_has_no_cuda_test", ["python_cp39"], python = "cp39"),
        _row("mkl_row_test", ["python_cp312", "mkl"], python = "cp312", mkl = True),
        _row("cuda_row_test", ["python_cp312", "cuda_cu126"], python = "cp312", cuda = "cu126"),
    ])
