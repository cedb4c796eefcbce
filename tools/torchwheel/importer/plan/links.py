"""Plans archives and links. A link writes the search paths that hold inside the wheel."""

import itertools
import posixpath
import re
from collections.abc import Callable, Iterator

from torchwheel.common.paths import logical, tool_of
from torchwheel.importer.graph.model import Archive, Link
from torchwheel.importer.plan.artifacts import Artifacts
from torchwheel.importer.plan.indirect import IndirectLibraries
from torchwheel.importer.plan.layout import Layout, uses_openmp
from torchwheel.importer.plan.model import MARK, Action, output_folder
from torchwheel.importer.request.toolset import TORCH
from torchwheel.matrix import Variant
from torchwheel.wheel.names import route

_MEGABYTES = {"archive": 500, "link": 4000}
_SEARCH_PATH = re.compile(r"-Wl,(--(en|dis)able-new-dtags,?)?(-?-rpath(-link)?[,=].*|-R.+)?")
_NEXT_IS_SEARCH_PATH = re.compile(r"-rpath|-Wl,(-rpath(-link)?|-R)")
_NAMES_NO_FILE = re.compile(r"-Wl,(-?-soname|--exclude-libs|-h,)|-l:")
_ENDINGS = (".so", ".dylib", ".a")
_GNU_OPENMP = "-l:libgomp.so.1"


class LinkPlanner:
    def __init__(
        self,
        artifacts: Artifacts,
        variant: Variant,
        layout: Layout,
        uses_python: Callable[[str], bool],
    ) -> None:
        self._artifacts, self._layout, self._uses_python = artifacts, layout, uses_python
        self._variant = variant
        self._indirect = IndirectLibraries(artifacts.tools, artifacts.graph, layout)
        self._archives = {archive.output: archive for archive in artifacts.graph.archives}
        self._links = {link.output for link in artifacts.graph.links}
        self._partial = {
            k.output: k.dependencies for k in artifacts.graph.links if k.kind == "object"
        }

    def plan_archive(self, archive: Archive) -> str:
        artifacts = self._artifacts
        objects = [artifacts.path(path) for path in archive.objects]
        program = f"{MARK}clang/{artifacts.tools['clang'].program('ar')}"
        output = f"{output_folder(archive.output, objects)}/{posixpath.basename(archive.output)}"
        arguments = [["qcsD", output, *objects]]
        inputs = set(objects)
        return self._add("archive", archive.target, program, arguments, inputs, {"clang"}, output)

    def plan_link(self, link: Link) -> str:
        artifacts = self._artifacts
        inputs: set[str] = set()
        tools: set[str] = set()
        kept = list(self._arguments(link))
        arguments = [word for each in kept for word in self._translate(link, each, inputs, tools)]
        driver = logical(link.arguments[0])
        if link.kind == "device":
            return self._plan_device_link(link, arguments, inputs)
        if link.kind == "object":
            pass
        elif self._variant.runs_on.macos and tool_of(driver) == "clang":
            for entry in self._search_path(link, kept, tools):
                arguments += ["-rpath", entry.replace("$ORIGIN", "@loader_path", 1)]
        else:
            if self._must_define_all(link):
                # It comes first so that a project's own `-z undefs` wins.
                arguments.insert(0, "-Wl,-z,defs")
                if indirect := self._indirect.of(link, tools):
                    files = [artifacts.translate(each, inputs, tools) for each in indirect]
                    arguments += ["-Wl,--push-state,--as-needed", *files, "-Wl,--pop-state"]
                    kept += indirect
            arguments += self._elf_flags(link, self._search_path(link, kept, tools))
        program, identity = artifacts.tool(driver), artifacts.tool_identity(sorted(tools))
        tools.add(tool_of(driver) or "clang")
        folder = output_folder(link.output, program, arguments, identity)
        output = f"{folder}/{posixpath.basename(link.output)}"
        runs = [arguments, ["-o", output]]
        return self._add("link", link.target, program, runs, inputs, tools, output)

    def _translate(self, link: Link, argument: str, inputs: set[str], tools: set[str]) -> list[str]:
        artifacts = self._artifacts
        if argument.startswith("-l:"):
            # The recorder names a library so if it has no SONAME, lest its path become its name.
            made = [
                p for p in link.dependencies if p.endswith(f"/{argument[3:]}") and p in self._links
            ]
            inputs.update(map(artifacts.path, made))
            return [*(f"-L{posixpath.dirname(artifacts.path(path))}" for path in made), argument]
        is_text = _NAMES_NO_FILE.match(argument)
        return [argument if is_text else artifacts.translate(argument, inputs, tools)]

    def _plan_device_link(self, link: Link, arguments: list[str], inputs: set[str]) -> str:
        artifacts = self._artifacts
        program = artifacts.tool(logical(link.arguments[0]))
        groups = ["clang.link", "cuda.compile", "cuda.link", "cuda.nvcc", "cuda.run"]
        folder = output_folder(link.output, program, arguments, artifacts.tool_identity(groups))
        output = f"{folder}/{posixpath.basename(link.output)}"
        # With --keep, nvcc names its intermediate files after the output, not its process id.
        runs = [arguments, ["--keep", "--keep-dir", folder, "-o", output]]
        message = f"Linking the GPU code of {link.target}"
        artifacts.plan.actions.append(
            Action(
                "TorchDeviceLink",
                message,
                program,
                runs,
                inputs,
                groups,
                [output],
                _MEGABYTES["link"],
            )
        )
        return output

    def _elf_flags(self, link: Link, search_path: list[str]) -> Iterator[str]:
        yield "-Wl,--build-id=sha1"
        if uses_openmp(link):
            # Code built by g++ asks for this name, and so gets the runtime that is already loaded.
            yield f"-Wl,--push-state,--no-as-needed,{_GNU_OPENMP},--pop-state"
        if search_path:
            # RPATH, unlike RUNPATH, outranks LD_LIBRARY_PATH and serves indirect dependencies.
            yield from ("-Wl,--disable-new-dtags", "-Xlinker", f"-rpath={':'.join(search_path)}")

    def _add(
        self,
        kind: str,
        target: str,
        program: str,
        arguments: list[list[str]],
        inputs: set[str],
        tools: set[str],
        output: str,
    ) -> str:
        groups = [f"{k}.{'run' if k == 'python' else 'link'}" for k in sorted(tools)]
        verb = "Archiving" if kind == "archive" else "Linking"
        self._artifacts.plan.actions.append(
            Action(
                mnemonic=f"Torch{kind.title()}",
                message=f"{verb} {posixpath.basename(output)}",
                program=program,
                arguments=arguments,
                inputs=inputs,
                tools=groups,
                outputs=[output],
                megabytes=_MEGABYTES[kind],
                response_file=True,
            )
        )
        self._artifacts.plan.targets.setdefault(target, []).append(output)
        return output

    def _arguments(self, link: Link) -> Iterator[str]:
        """Drops the build folder's search paths, and names each library that the build makes."""
        arguments = link.arguments[1:]
        folders = [logical(a[2:]) for a in arguments if a.startswith("-L") and a[2:]]
        for last, argument in itertools.pairwise(link.arguments):
            if last == "-install_name":
                argument = f"@rpath/{posixpath.basename(argument)}"
            if argument.startswith("-L") and not tool_of(logical(argument[2:])):
                continue
            if _NEXT_IS_SEARCH_PATH.fullmatch(last) or _NEXT_IS_SEARCH_PATH.fullmatch(argument):
                continue
            if argument.startswith("-l") and not argument.startswith("-l:"):
                names = (f"{f}/lib{argument[2:]}{end}" for f in folders for end in _ENDINGS)
                if found := next(filter(self._artifacts.exists, names), None):
                    argument = posixpath.relpath(found, "build")
            if not _SEARCH_PATH.fullmatch(argument):
                yield argument

    def _must_define_all(self, link: Link) -> bool:
        """Only the interpreter may supply symbols; packing checks the binaries that use it."""
        return link.kind != "executable" and not any(map(self._reaches_python, link.dependencies))

    def _reaches_python(self, path: str) -> bool:
        parts = self._archives[path].objects if path in self._archives else self._partial.get(path)
        return any(map(self._reaches_python, parts)) if parts else self._uses_python(path)

    def _search_path(self, link: Link, arguments: list[str], tools: set[str]) -> list[str]:
        layout = self._layout
        named = (logical(part) for argument in arguments for part in argument.split(","))
        libraries = [path for path in map(layout.real, named) if path in self._links]
        libraries += [p for p in link.dependencies if f"-l:{posixpath.basename(p)}" in arguments]
        folders = [folder for path in libraries for folder in layout.folders(path)[:1]]
        folders += layout.bundle_folders({"clang"}) if uses_openmp(link) else []
        # The library archive takes the same binaries, and its own copies must come first.
        folders += layout.bundle_folders(tools - {"clang"})
        for kind in sorted(tools & {"cuda", "xpu"}) if not self._variant.bundle_nvidia else ():
            # All of them, since some are only opened at run time.
            folders += self._artifacts.tools[kind].description["wheel_libraries"].values()
        folders += self._artifacts.tools.torch_libraries().values() if TORCH in tools else ()
        homes = layout.folders(link.output)
        asked = self._artifacts.graph.description.get("search_paths", {}).get(link.output, [])
        routes = (route(own, folder) for own in homes for folder in [*folders, own])
        return list(dict.fromkeys([*asked, *routes]))
