"""Finds the shared libraries that a link's own libraries load.

The loader looks for symbols in these too, so a project may use one that it never links: PyTorch
calls rocBLAS and links only hipBLAS. The linker's `-z defs` has to be shown them.
"""

import posixpath
from collections.abc import Collection, Iterator

from torchwheel.common.paths import ROOT, logical
from torchwheel.importer.graph.model import Graph, Link
from torchwheel.importer.plan.layout import Layout
from torchwheel.importer.request.toolset import Toolset


class IndirectLibraries:
    def __init__(self, tools: Toolset, graph: Graph, layout: Layout) -> None:
        self._tools, self._layout = tools, layout
        # One without a SONAME would be asked for by its path in the build.
        self._shared = {
            link.output: link
            for link in graph.links
            if link.kind == "shared" and any("-soname" in word for word in link.arguments)
        }

    def of(self, link: Link, kinds: Collection[str]) -> list[str]:
        """Gives them as arguments of the link. `kinds` are the toolchains that it uses."""
        direct = list(self._built(link))
        loaded = list(direct)
        for library in loaded:
            loaded += [other for other in self._built(library) if other not in loaded]
        built = [posixpath.relpath(library.output, "build") for library in loaded[len(direct) :]]
        return [*built, *self._of_toolchains(link, loaded, kinds)]

    def _built(self, link: Link) -> Iterator[Link]:
        named = (logical(part) for word in link.arguments for part in word.split(","))
        paths = dict.fromkeys(map(self._layout.real, named))
        return (self._shared[path] for path in paths if path in self._shared)

    def _of_toolchains(
        self, link: Link, libraries: list[Link], kinds: Collection[str]
    ) -> Iterator[str]:
        layout = self._layout
        for path in sorted(layout.loaded_by([link, *libraries]) - layout.named_by([link])):
            kind, name = layout.bundled[path][0], posixpath.basename(path).partition(".so")[0]
            # clang's only one is OpenMP, which goes by another name.
            if kind in kinds and kind != "clang":
                tool = self._tools[kind]
                files = (f"{folder}/{name}.so" for folder in tool.paths("library_dirs"))
                yield from (f"{ROOT}/tools/{kind}/{f}" for f in files if (tool.root / f).exists())
