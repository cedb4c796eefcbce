"""The repositories of rules_torchwheel. WORKSPACE calls these macros, as extensions.bzl does."""

load("//rules/private:tool_python.bzl", "tool_python")
load("//toolchains:repositories.bzl", "toolchain_repositories")

def torchwheel_tool_repositories():
    """Declares the interpreter that runs our tools, which every other repository needs."""
    tool_python(
        name = "torchwheel_tool_python",
        packages_lock = Label("//tools:lock.json"),
        python_lock = Label("//toolchains/python:cp312.lock.json"),
    )

def torchwheel_toolchain_repositories():
    """Declares the toolchains' repositories. Register `//toolchains:all` to use them."""
    toolchain_repositories()
