"""The spellings of versions and package names that matrices and package lists share."""

import re

from torchwheel.matrix.document import Value
from torchwheel.matrix.platforms import Platform

LABEL = r"[A-Za-z0-9]+([._-][A-Za-z0-9]+)*"


def local_form(label: str) -> str:
    """As a version's local part spells it."""
    return ".".join(str(int(w)) if w.isdigit() else w.lower() for w in re.split(r"[._-]", label))


def read_repository(value: Value) -> str:
    return value.matching(r"\w[\w.-]*/(?!\.\.?$)[\w.-]+", "a GitHub repository, as OWNER/NAME")


def read_python(value: Value) -> str:
    """`3.12` or `cp312`, as `3.12`. A final `t` marks the free-threaded build."""
    match = re.fullmatch(r"(?:3\.|cp3)([1-9][0-9]?t?)", value.text())
    if not match:
        raise value.error(f"{value.text()!r} is not a Python version such as 3.12")
    return f"3.{match[1]}"


def read_platform(value: Value) -> str:
    try:
        Platform.of(value.text())
    except ValueError as error:
        raise value.error(str(error)) from None
    return value.text()


def python_tag(python: str) -> str:
    return "cp" + python.replace(".", "")


def read_conda_spec(value: Value) -> str:
    return value.matching(r"\w[\w.*=<>!,|+ -]*", "a conda package such as cmake=3.31")


def read_debian_name(value: Value) -> str:
    return value.matching(r"[a-z0-9][a-z0-9+.-]*", "a Debian name (a-z, 0-9, '+', '.' and '-')")


def read_versioned(value: Value) -> tuple[str, str]:
    """The two halves of `NAME=VERSION`."""
    text = value.matching(r"[a-z0-9][a-z0-9_+.-]*==?[\w.+~-]+", "NAME=VERSION")
    name, _, version = text.partition("=")
    return name, version.removeprefix("=")
