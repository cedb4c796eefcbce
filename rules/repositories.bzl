"""The repositories of rules_torchwheel. WORKSPACE calls these macros, as extensions.bzl does."""

load("//rules/private:cluster_repository.bzl", "cluster_repository")
load("//rules/private:dev_packages.bzl", "dev_packages")
load("//rules/private:matrix_repositories.bzl", "declare_row_repositories", "matrix_repository")
load("//rules/private:pypi_site.bzl", "pypi_site")
load("//rules/private:tool_python.bzl", "tool_python")
load("//rules/private:worker_repository.bzl", "worker_repository")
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
    worker_repository(name = "torchwheel_worker")
    dev_packages(name = "torchwheel_crane", lock = Label("//tools:crane.lock.json"))
    cluster_repository(name = "torchwheel_cluster")
    pypi_site(name = "torchwheel_patchelf", lock = Label("//tools:patchelf.lock.json"))
    pypi_site(name = "torchwheel_publishing", lock = Label("//tools:publish.lock.json"))

def torchwheel_matrix(name, file):
    """Declares the repository whose `//:matrix.bzl` holds a project's `MATRIX`.

    Args:
      name: The repository's name.
      file: The project's matrix.yaml.
    """
    matrix_repository(name = name, matrix = file, prefix = name)

def torchwheel_row_repositories(matrix):
    """Declares the repositories that a project's wheels need.

    Args:
      matrix: `MATRIX`, loaded from the repository of `torchwheel_matrix`.
    """
    declare_row_repositories(matrix.name, matrix.file, matrix.summary)
