"""Which files a row ships: the recipe's choice, and the toolchains' libraries that those load."""

import posixpath
import re
from collections.abc import Collection, Iterable, Mapping

from torchwheel.importer.graph import native
from torchwheel.importer.graph.model import Graph, Link
from torchwheel.importer.request.toolset import Toolset
from torchwheel.recipe import Recipe
from torchwheel.wheel.rocm_data import files_for

BUNDLE = "bundle/"
_USES_OPENMP = re.compile(r"-fopenmp(=libomp)?|-lomp|.*/libomp\.(so|dylib)")
_LIBRARY = re.compile(r"(?:^-l(?!:)|(?:^|[/:])lib)([^/,]+?)(?:\.so[.\d]*)?(?:$|,)")


def uses_openmp(link: Link) -> bool:
    return any(_USES_OPENMP.fullmatch(argument) for argument in link.arguments)


class Layout:
    """Its mappings give the logical file behind each path in a wheel."""

    def __init__(self, tools: Toolset, recipe: Recipe, graph: Graph, files: Iterable[str]) -> None:
        self._graph, self._architectures = graph, recipe.build.architectures
        self.bundled = {
            BUNDLE + soname: (kind, library)
            for kind, tool in tools.items()
            if kind != native.KIND
            for soname, library in tool.description.get("bundle", {}).items()
        }
        self._link_names = {
            name: soname
            for tool in tools.values()
            for name, soname in tool.description.get("link_names", {}).items()
        }
        possible = recipe.layout({*files, *graph.installed, *self.bundled})
        self._folders: dict[str, list[str]] = {}
        for member, path in possible.items():
            self._folders.setdefault(self.real(path), []).append(posixpath.dirname(member))

        self.needed = self.built_from(possible)
        if graph.slow_reason:  # The project's own build makes all, and only it knows the wheel.
            self.needed = graph.built_from(link.output for link in graph.links)
            self.needed |= {unit.output for unit in graph.units}
        links = [link for link in graph.links if link.output in self.needed]
        openmp = self._of_kinds({"clang"})
        unused = self.bundled.keys() - openmp - self.loaded_by(links)
        unused |= set() if any(map(uses_openmp, links)) else openmp
        if recipe.build.torch:  # It has loaded the GPU's libraries.
            unused |= self._of_kinds({"cuda", "rocm", "xpu"})
        self.self_contained = {m: path for m, path in possible.items() if path not in unused}
        left_out = set() if recipe.build.row.variant.bundle_nvidia else self._of_kinds({"cuda"})
        self.wheel = {m: path for m, path in self.self_contained.items() if path not in left_out}

    def real(self, path: str) -> str:
        path = self._graph.installed.get(path, path)
        while path in self._graph.aliases:
            path = self._graph.aliases[path]
        return path

    def built_from(self, members: Mapping[str, str]) -> set[str]:
        return self._graph.built_from(map(self.real, members.values()))

    def folders(self, path: str) -> list[str]:
        return self._folders.get(path, [])

    def bundle_folders(self, kinds: Collection[str]) -> list[str]:
        """Gives where those toolchains' libraries lie if they are shipped."""
        libraries = (path for path in self._of_kinds(kinds) if path.count("/") == 1)
        return sorted({folder for path in libraries for folder in self.folders(path)})

    def named_by(self, links: Iterable[Link]) -> set[str]:
        """Gives the toolchains' libraries that those links name."""
        arguments = {argument for link in links for argument in link.arguments}
        names = {f"lib{name}" for argument in arguments for name in _LIBRARY.findall(argument)}
        named = {BUNDLE + self._link_names.get(name, name).partition(".so")[0] for name in names}
        return {path for path in self.bundled if path.partition(".so")[0] in named}

    def loaded_by(self, links: Iterable[Link]) -> set[str]:
        loaded = list(self.named_by(links))
        for path in loaded:
            library = self.bundled[path][1]
            further = files_for(self._architectures, path.removeprefix(BUNDLE), library["loads"])
            loaded += {BUNDLE + name for name in further}.difference(loaded)
        return set(loaded)

    def _of_kinds(self, kinds: Collection[str]) -> set[str]:
        return {path for path, (kind, _) in self.bundled.items() if kind in kinds}
