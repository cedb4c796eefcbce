"""Reads the top level of a matrix."""

from pathlib import Path

from torchwheel.matrix import document
from torchwheel.matrix.document import Value, unknown
from torchwheel.matrix.model import Matrix, Row
from torchwheel.matrix.names import python_tag, read_python
from torchwheel.matrix.requirements import read_requirements
from torchwheel.matrix.source_reader import read_sources
from torchwheel.matrix.variant_reader import read_variants

FORMAT = 1
# Those with a lock under toolchains/python.
PYTHONS = ("3.9", "3.10", "3.11", "3.12", "3.13")


def load(path: Path | str) -> Matrix:
    """Reads and checks a matrix.yaml. It opens none of the files that the matrix names."""
    path = Path(path)
    fields = document.read(path, FORMAT).fields(
        ["format", "sources", "pythons", "variants"],
        ["recipe", "precompiled_headers", "build_requirements", "test_requirements"],
    )
    pythons = _pythons(fields["pythons"])
    paths = {k: fields[k].inner_path() for k in ("recipe", "precompiled_headers") if k in fields}
    return Matrix(
        path=path,
        recipe=paths.get("recipe"),
        sources=read_sources(fields["sources"]),
        rows=tuple(
            Row(f"{python_tag(python)}_{variant.name}", python, python_tag(python), variant)
            for variant in read_variants(fields["variants"])
            for python in pythons
        ),
        build_requirements=read_requirements(fields.get("build_requirements")),
        test_requirements=read_requirements(fields.get("test_requirements")),
        precompiled_headers=paths.get("precompiled_headers"),
    )


def _pythons(value: Value) -> list[str]:
    pythons: list[str] = []
    for item in value.items():
        python = read_python(item)
        if python not in PYTHONS:
            raise item.error(unknown("Python", python, PYTHONS))
        if python in pythons:
            raise item.error(f"Python {python} is listed twice; keep one")
        pythons.append(python)
    if not pythons:
        raise value.error(f"list at least one of {', '.join(PYTHONS)}")
    return pythons
