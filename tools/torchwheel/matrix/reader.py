"""Reads the top level of a matrix."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from torchwheel.matrix import document
from torchwheel.matrix.destination_reader import read_destinations
from torchwheel.matrix.document import Value, unknown
from torchwheel.matrix.model import Matrix, Row, Upstream, Versioning
from torchwheel.matrix.names import LABEL, local_form, read_repository
from torchwheel.matrix.requirements import read_requirements
from torchwheel.matrix.source_reader import read_sources
from torchwheel.matrix.variant_reader import read_rows

FORMAT = 1
REQUIRED_KEYS = ("format", "sources", "pythons", "variants")
OPTIONAL_KEYS = (
    *("recipe", "precompiled_headers", "build_requirements", "test_requirements"),
    *("exclude", "release", "version", "destinations", "upstream"),
)


def load(path: Path | str) -> Matrix:
    """Reads and checks a matrix.yaml. It opens none of the files that the matrix names."""
    path = Path(path)
    fields = document.read(path, FORMAT).fields(REQUIRED_KEYS, OPTIONAL_KEYS)
    rows = read_rows(fields["variants"], fields["pythons"])
    if "exclude" in fields:
        excluded = _matching(fields["exclude"], rows)
        if not (rows := [row for row in rows if row not in excluded]):
            raise fields["exclude"].error("this leaves no row; exclude less")
    paths = {k: fields[k].inner_path() for k in ("recipe", "precompiled_headers") if k in fields}
    return Matrix(
        path=path,
        recipe=paths.get("recipe"),
        sources=read_sources(fields["sources"]),
        rows=tuple(rows),
        build_requirements=read_requirements(fields.get("build_requirements")),
        test_requirements=read_requirements(fields.get("test_requirements")),
        precompiled_headers=paths.get("precompiled_headers"),
        release_rows=tuple(_matching(fields["release"], rows) if "release" in fields else rows),
        versioning=_versioning(fields["version"]) if "version" in fields else Versioning(),
        destinations=read_destinations(fields.get("destinations")),
        upstream=_upstream(fields["upstream"]) if "upstream" in fields else None,
    )


def _matching(value: Value, rows: Sequence[Row]) -> list[Row]:
    names, found = [row.name for row in rows], set()
    for item in value.items():
        if not (matches := [name for name in names if fnmatchcase(name, item.text())]):
            raise item.error(f"{unknown('row', item.text(), names)}, or a pattern such as cp39_*")
        found.update(matches)
    return [row for row in rows if row.name in found]


def _versioning(value: Value) -> Versioning:
    fields = value.fields([], ["label", "commit", "keep_rc"])
    label = fields["label"].matching(LABEL, "a label such as acme") if "label" in fields else ""
    commit, keep_rc = (key in fields and fields[key].boolean() for key in ("commit", "keep_rc"))
    return Versioning(local_form(label), commit, keep_rc)


def _upstream(value: Value) -> Upstream:
    fields = value.fields(["repository", "package"])
    package = fields["package"].matching(LABEL, "a distribution's name such as torch")
    return Upstream(read_repository(fields["repository"]), package)
