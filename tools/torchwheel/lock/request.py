"""What a lock asks of each registry. A lock's `inputs` is a Request as JSON."""

import json
import re
from dataclasses import asdict, dataclass
from typing import Any, Literal

from torchwheel.lock.lockfile import LockedFile

DebianKind = Literal["binary", "orig", "packaging"]


@dataclass(frozen=True)
class CondaRequest:
    """`omit` holds name patterns that take part in the solution and are left out of the lock."""

    packages: tuple[str, ...]
    dependencies: bool = True
    omit: tuple[str, ...] = ()


@dataclass(frozen=True)
class PypiRequest:
    python: str
    requirements: tuple[str, ...]
    dependencies: bool = True


@dataclass(frozen=True, order=True)
class DebianRequest:
    """A binary package, or a source package's upstream (`orig`) or `debian/` tarball.

    `version` is upstream's, with neither epoch nor Debian revision; empty means the newest.
    """

    name: str
    kind: DebianKind
    suite: str
    component: str = "main"
    version: str = ""

    def is_answered_by(self, entry: LockedFile) -> bool:
        return (
            entry.registry == "debian"
            and (entry.name, debian_kind(entry.file)) == (self.name, self.kind)
            and self.version in ("", upstream_version(entry.version))
        )


@dataclass(frozen=True)
class Request:
    conda: CondaRequest | None = None
    pypi: PypiRequest | None = None
    debian: tuple[DebianRequest, ...] = ()

    def to_json(self) -> dict[str, Any]:
        asked = {registry: part for registry, part in asdict(self).items() if part}
        return dict(json.loads(json.dumps(asked)))


def conda_name(spec: str) -> str:
    """The package that a match spec such as `cmake=3.31` names."""
    return re.split(r"[^\w.-]", spec, maxsplit=1)[0].lower()


def debian_kind(file: str) -> DebianKind | None:
    if file.endswith(".deb"):
        return "binary"
    match = re.search(r"\.(orig|debian)\.tar\.\w+$", file)
    if not match:
        return None
    return "orig" if match[1] == "orig" else "packaging"


def upstream_version(debian_version: str) -> str:
    return debian_version.split(":", 1)[-1].rsplit("-", 1)[0]
