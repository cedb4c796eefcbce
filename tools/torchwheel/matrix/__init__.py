"""Reads matrix.yaml: the sources, Pythons and variants that wheels are built from."""

from torchwheel.matrix.model import Matrix, Row, Source, Variant
from torchwheel.matrix.reader import load

__all__ = ["Matrix", "Row", "Source", "Variant", "load"]
