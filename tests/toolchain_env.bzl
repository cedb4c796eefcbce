"""Gives a pytest_test the toolchains that tests/cmake_project.py looks for."""

_GROUPS = {
    "clang": ["bundle", "compile", "link", "run"],
    "clang_aarch64": ["bundle", "compile", "emulator", "link", "run"],
    "cmake": ["run"],
    "python_cp310": ["run"],
    "python_cp312": ["run"],
    "python_cp312_aarch64": ["run"],
}

TOOLCHAINS = {
    "data": ["//examples/saxpy:files"] + [
        "@torchwheel_{}//:{}".format(name, target)
        for name, groups in _GROUPS.items()
        for target in groups + ["toolchain.json"]
    ],
    "env": {
        "TOOLCHAIN_" + name: "$(rootpath @torchwheel_{}//:toolchain.json)".format(name)
        for name in _GROUPS
    },
}
