"""Reads a package list: the `packages.yaml` that stands beside a toolchain's or a tool's lock."""

from pathlib import Path

from torchwheel.lock.request import CondaRequest, PypiRequest, Request
from torchwheel.matrix import document
from torchwheel.matrix.document import Value
from torchwheel.matrix.model import DebianPackage
from torchwheel.matrix.names import read_conda_spec, read_debian_name, read_python
from torchwheel.matrix.requirements import read_requirements

SUFFIX = "packages.yaml"


def lock_beside(package_list: Path) -> Path:
    """`packages.yaml` gives `lock.json`, and `cu126.packages.yaml` gives `cu126.lock.json`."""
    return package_list.with_name(package_list.name.removesuffix(SUFFIX) + "lock.json")


def read_package_list(path: Path) -> Request:
    fields = document.read(path, 1).fields(["format"], ["conda", "pypi", "debian"])
    return Request(
        conda=_conda(fields["conda"]) if "conda" in fields else None,
        pypi=_pypi(fields["pypi"]) if "pypi" in fields else None,
        debian=_debian(fields["debian"]) if "debian" in fields else (),
    )


def _conda(value: Value) -> CondaRequest:
    fields = value.fields(["packages"], ["dependencies", "omit"])
    omit = fields["omit"].items() if "omit" in fields else []
    return CondaRequest(
        packages=tuple(sorted({read_conda_spec(item) for item in fields["packages"].items()})),
        dependencies=_wants_dependencies(fields),
        omit=tuple(sorted({item.text() for item in omit})),
    )


def _pypi(value: Value) -> PypiRequest:
    fields = value.fields(["python", "requirements"], ["dependencies"])
    return PypiRequest(
        python=read_python(fields["python"]),
        requirements=tuple(sorted(read_requirements(fields["requirements"]))),
        dependencies=_wants_dependencies(fields),
    )


def _debian(value: Value) -> tuple[DebianPackage, ...]:
    fields = value.fields(["suite", "packages"], ["component"])
    suite = read_debian_name(fields["suite"])
    component = read_debian_name(fields["component"]) if "component" in fields else "main"
    requests = set()
    for item in fields["packages"].items():
        text = item.matching(r"[a-z0-9][a-z0-9+.-]*(=[\w.+~-]+)?", "NAME or NAME=VERSION")
        name, _, version = text.partition("=")
        requests.add(DebianPackage(name, "binary", suite, component, version))
    return tuple(sorted(requests))


def _wants_dependencies(fields: dict[str, Value]) -> bool:
    return "dependencies" not in fields or fields["dependencies"].boolean()
