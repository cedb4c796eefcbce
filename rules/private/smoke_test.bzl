"""Tests a wheel as a user gets it: installed, with its dependencies, in a clean environment."""

load("@bazel_skylib//lib:shell.bzl", "shell")
load("//toolchains:resolve.bzl", "RowToolchainsInfo")
load("//toolchains:toolchain.bzl", "TorchwheelToolchainInfo")

def _in_runfiles(toolchain, path):
    return "/".join([toolchain.manifest.short_path.rpartition("/")[0], "root", path])

def _program(toolchain, name):
    return _in_runfiles(toolchain, toolchain.programs[name])

def _the_wheel(target):
    wheels = [file for file in target[DefaultInfo].files.to_list() if file.extension == "whl"]
    if len(wheels) != 1:
        fail("wheel: {} gives {} .whl files. Name a target with one.".format(target.label, len(wheels)))
    return wheels[0]

def _smoke_test_impl(ctx):
    toolchains = ctx.attr.row_toolchains[RowToolchainsInfo].by_kind
    python, clang, cuda = toolchains["python"], toolchains["clang"], toolchains.get("cuda")
    files = [
        ("wheel", _the_wheel(ctx.attr.wheel)),
        ("site", ctx.file.site),
        ("script", ctx.file.script),
        ("expectations", ctx.file.expectations),
    ] + [("data", file) for file in ctx.files.data]
    options = [(name, file.short_path) for name, file in files]

    # manylinux takes libstdc++ from the system, and a remote worker may have none.
    options += [("library-dir", _in_runfiles(clang, folder)) for folder in clang.runtime_dirs]
    options.append(("python", _program(python, "python")))
    groups = [python.groups["run"], clang.groups["run"]]
    if cuda:
        options.append(("cuobjdump", _program(cuda, "cuobjdump")))
        groups.append(cuda.groups["nvcc"])
    if ctx.attr.gcc:
        gcc = ctx.attr.gcc[TorchwheelToolchainInfo]
        options.append(("cxx", _program(gcc, "cxx")))
        groups.append(gcc.groups["run"])

    command = [ctx.executable._runner.short_path, "smoke"]
    command += ["--{}={}".format(name, path) for name, path in options]
    launcher = ctx.actions.declare_file(ctx.label.name + ".sh")
    ctx.actions.write(
        launcher,
        "#!/bin/sh\nexec {}\n".format(" ".join([shell.quote(word) for word in command])),
        is_executable = True,
    )
    runfiles = ctx.runfiles([file for _, file in files], transitive_files = depset(transitive = groups))
    return [DefaultInfo(
        executable = launcher,
        runfiles = runfiles.merge(ctx.attr._runner[DefaultInfo].default_runfiles),
    )]

_smoke_test = rule(
    implementation = _smoke_test_impl,
    attrs = {
        "data": attr.label_list(doc = "Files to put beside the script.", allow_files = True),
        "expectations": attr.label(doc = "A JSON file.", allow_single_file = True, mandatory = True),
        "gcc": attr.label(doc = "The toolchain of $CXX.", providers = [TorchwheelToolchainInfo]),
        "row_toolchains": attr.label(doc = "The row's.", mandatory = True, providers = [RowToolchainsInfo]),
        "script": attr.label(doc = "The test.", allow_single_file = [".py"], mandatory = True),
        "site": attr.label(doc = "The dependencies.", allow_single_file = True, mandatory = True),
        "wheel": attr.label(doc = "The wheel.", allow_files = True, mandatory = True),
        "_runner": attr.label(default = "//tools:runner", executable = True, cfg = "target"),
    },
    test = True,
)

def smoke_test(name, wheel, toolchains, site, script, expectations, data = [], gxx = False, **kwargs):
    """Declares a test that installs a wheel offline and runs a script against it.

    Args:
      name: The test's name.
      wheel: A target that gives one .whl file.
      toolchains: The `row_toolchains` of the wheel's row. Its Python runs the script.
      site: The `:run` of a `pypi_site` with all that the wheel and the script need.
      script: A Python file. The test passes if it exits with 0.
      expectations: A JSON file of what the build promised, the script's one argument.
      data: Files that the script imports or reads. They are put beside it.
      gxx: Whether the script gets the hermetic g++ as $CXX. It is fetched only then.
      **kwargs: The attributes that every test has, such as `tags` and `timeout`.
    """
    _smoke_test(
        name = name,
        data = data,
        expectations = expectations,
        gcc = Label("@torchwheel_gcc//:toolchain") if gxx else None,
        row_toolchains = toolchains,
        script = script,
        site = site,
        wheel = wheel,
        **kwargs
    )
