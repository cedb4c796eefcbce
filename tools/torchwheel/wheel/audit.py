"""Finds, without running anything, why a wheel's binaries would not load on a user's machine."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from torchwheel.wheel.elf import Binary, read_binary
from torchwheel.wheel.policy import Policy

DRIVER = "libcuda.so.1"

_ORIGIN = re.compile(r"\$(?:ORIGIN|\{ORIGIN\})(?=/|$)")
_PYTHON_PREFIXES = ("Py", "_Py")
# The linker gives a version to each symbol that it finds in these libraries.
_FULLY_VERSIONED = re.compile(
    r"ld(64|-linux.*)\.so|lib(c|m|mvec|dl|rt|pthread|util|anl|resolv|stdc\+\+|gcc_s|atomic)\.so"
)
_SYMBOLS_SHOWN = 5


@dataclass(frozen=True, order=True)
class Finding:
    file: str
    cause: str
    fix: str

    def __str__(self) -> str:
        return f"{self.file}: {self.cause}. {self.fix}."


@dataclass(frozen=True)
class Installation:
    """A wheel's binaries as they will lie in site-packages, and what they may find there."""

    binaries: Mapping[str, Binary]
    policy: Policy
    external_libraries: Mapping[str, str]  # {soname: its folder, relative to site-packages}

    def search_folders(self, path: str) -> list[str]:
        origin = posixpath.dirname(path) or "."
        return [
            posixpath.normpath(origin + entry[match.end() :])
            for entry in self.binaries[path].search_path
            if (match := _ORIGIN.match(entry))
        ]

    def resolve(self, path: str, library: str) -> str | None:
        """Gives the member that the binary at `path` loads under the name `library`."""
        for folder in self.search_folders(path):
            candidate = posixpath.normpath(f"{folder}/{library}")
            if candidate in self.binaries:
                return candidate
        return None

    def dependencies(self, path: str) -> tuple[set[str], set[str]]:
        """Gives all that loading `path` loads: members, and the names of outside libraries."""
        members, outside, pending = {path}, set(), [path]
        while pending:
            user = pending.pop()
            for library in self.binaries[user].needed:
                member = self.resolve(user, library)
                if member is None:
                    outside.add(library)
                elif member not in members:
                    members.add(member)
                    pending.append(member)
        return members - {path}, outside


def audit(
    files: Mapping[str, Path], policy: Policy, external_libraries: Mapping[str, str]
) -> list[Finding]:
    """Gives every finding on `files`, which maps paths in the wheel to files on disk."""
    binaries = {path: binary for path, file in files.items() if (binary := read_binary(file))}
    installation = Installation(binaries, policy, external_libraries)
    checks = (
        _wrong_machine,
        _bundled_driver,
        _unanchored_search_paths,
        _unreachable_libraries,
        _too_new_versions,
        _unresolved_symbols,
    )
    return sorted({f for path in binaries for check in checks for f in check(installation, path)})


def _wrong_machine(installation: Installation, path: str) -> Iterator[Finding]:
    machine, policy = installation.binaries[path].machine, installation.policy
    if machine != policy.machine:
        yield Finding(
            path,
            f"is built for {machine}, and the tag is {policy.tag}",
            "Build it with that platform's toolchain, or leave it out",
        )


def _bundled_driver(installation: Installation, path: str) -> Iterator[Finding]:
    if DRIVER in (installation.binaries[path].soname, posixpath.basename(path)):
        yield Finding(
            path,
            f"is the NVIDIA driver's {DRIVER}, which must match the user's kernel module",
            "Leave it out of the wheel",
        )


def _unanchored_search_paths(installation: Installation, path: str) -> Iterator[Finding]:
    binary = installation.binaries[path]
    for entry in (*binary.rpath, *binary.runpath):
        if not _ORIGIN.match(entry):
            kind = "absolute" if entry.startswith("/") else "relative to the working folder"
            yield Finding(
                path,
                f"its RPATH entry {entry!r} is {kind}",
                "Link with entries that start with $ORIGIN",
            )


def _unreachable_libraries(installation: Installation, path: str) -> Iterator[Finding]:
    for library in installation.binaries[path].needed:
        if library == DRIVER or library in installation.policy.libraries:
            continue
        if installation.resolve(path, library):
            continue
        homes = [
            posixpath.dirname(member) or "."
            for member in sorted(installation.binaries)
            if posixpath.basename(member) == library
        ]
        if library in installation.external_libraries:
            homes.append(posixpath.normpath(installation.external_libraries[library]))
        if not homes:
            yield Finding(
                path,
                f"needs {library}, which is not in the wheel, not declared external, and not "
                f"allowed by {installation.policy.tag}",
                "Install it into the wheel under that name, link it statically, or lock the "
                "wheel that has it",
            )
        elif set(homes).isdisjoint(installation.search_folders(path)):
            route = posixpath.relpath(f"/{homes[0]}", f"/{posixpath.dirname(path)}")
            yield Finding(
                path,
                f"needs {library}, and its RPATH does not reach {homes[0]}",
                f"Add {'$ORIGIN' if route == '.' else f'$ORIGIN/{route}'} to its RPATH",
            )


def _too_new_versions(installation: Installation, path: str) -> Iterator[Finding]:
    binary, policy = installation.binaries[path], installation.policy
    for need in binary.version_needs:
        if policy.allows_version(need.version) or installation.resolve(path, need.library):
            continue
        symbols = [symbol.name for symbol in binary.imports if symbol.need == need]
        yield Finding(
            path,
            f"needs {need.version} of {need.library}{f' for {_some(symbols)}' if symbols else ''}, "
            f"which {policy.tag} does not promise",
            "Link it against that platform's sysroot and C++ library, or choose a later tag",
        )


def _unresolved_symbols(installation: Installation, path: str) -> Iterator[Finding]:
    """Does the work of the linker's --no-undefined, which users of Python's API cannot pass."""
    imports = installation.binaries[path].imports
    if not any(symbol.name.startswith(_PYTHON_PREFIXES) for symbol in imports):
        return
    missing = {
        symbol.name
        for symbol in imports
        if not (symbol.is_weak or symbol.need or symbol.name.startswith(_PYTHON_PREFIXES))
    }
    members, outside = installation.dependencies(path)
    if not all(map(_FULLY_VERSIONED.match, outside)):
        # A library that cannot be read here, such as NCCL, may define any C name.
        missing = {name for name in missing if name.startswith("_Z")}
    for member in sorted(members):
        if missing:
            missing -= installation.binaries[member].exported(missing)
    if missing:
        yield Finding(
            path,
            f"uses {_some(missing)}, which no library that it needs defines",
            "Link the library that does, or compile the source file that is missing",
        )


def _some(symbols: Iterable[str]) -> str:
    names = sorted(symbols)
    rest = len(names) - _SYMBOLS_SHOWN
    return ", ".join(names[:_SYMBOLS_SHOWN]) + (f" and {rest} more" if rest > 0 else "")
