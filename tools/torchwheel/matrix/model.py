"""A matrix as plain data. Paths in it are relative to the folder of its file."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from torchwheel.host.errors import TorchwheelError
from torchwheel.matrix import names, platforms
from torchwheel.matrix.accelerators import CUDA, LOCKED_ROCMS, ROCM
from torchwheel.matrix.document import unknown

DebianKind = Literal["binary", "orig", "packaging"]
CHANNELS = ("nightly", "test", "release")


@dataclass(frozen=True, order=True)
class DebianPackage:
    """A binary package, or a source package's upstream (`orig`) or `debian/` tarball.

    `version` is upstream's, with neither epoch nor Debian revision; empty means the newest.
    """

    name: str
    kind: DebianKind
    suite: str
    component: str = "main"
    version: str = ""
    architecture: str = ""  # Of a binary package, unless that is amd64.


@dataclass(frozen=True)
class CondaPackage:
    name: str
    version: str


@dataclass(frozen=True)
class Sdist:
    """A source distribution on PyPI. Its first field tells it from a `CondaPackage` in JSON."""

    project: str
    version: str

    @property
    def name(self) -> str:
        return self.project


@dataclass(frozen=True)
class Part:
    """One package of a set: all of it goes `into` a folder, or `copies` has (from, to) paths."""

    package: DebianPackage | CondaPackage | Sdist
    into: str | None
    copies: tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class DebianSet:
    parts: tuple[Part, ...]


@dataclass(frozen=True)
class Archive:
    url: str
    sha256: str


@dataclass(frozen=True)
class GitCommit:
    url: str
    commit: str


@dataclass(frozen=True)
class LocalFolder:
    path: str


Origin = DebianSet | Archive | GitCommit | LocalFolder


@dataclass(frozen=True)
class Patch:
    file: str | Archive
    folder: str = "."  # Where its paths start, such as a submodule.


@dataclass(frozen=True)
class Source:
    origin: Origin
    patches: tuple[Patch, ...]
    exclude: tuple[str, ...]
    version: str | None = None
    downloads: tuple[tuple[str, Archive | GitCommit | LocalFolder], ...] = ()

    @property
    def local_folders(self) -> list[LocalFolder]:
        origins = (self.origin, *(origin for _, origin in self.downloads))
        return [origin for origin in origins if isinstance(origin, LocalFolder)]


@dataclass(frozen=True)
class Variant:
    name: str
    cuda: str | None
    architectures: tuple[str, ...]
    requirements: tuple[str, ...]
    mkl: bool
    cmake_options: dict[str, str]
    test_requirements: tuple[str, ...] = ()
    split: bool = False
    bundle_nvidia: bool = False
    rocm: str | None = None
    platform: str = platforms.DEFAULT
    cxx11_abi: bool = True
    openblas: bool = False
    rocm_maths: bool = False
    xpu: bool = False
    gil_test_requirements: tuple[str, ...] = ()
    compiler: str = "clang"
    config_settings: tuple[tuple[str, tuple[str, ...]], ...] = ()

    @property
    def runs_on(self) -> platforms.Platform:
        return platforms.Platform.of(self.platform)

    @property
    def target(self) -> str:
        """Names its compiler's toolchain."""
        return platforms.GCC_TARGET if self.compiler == "gcc" else self.runs_on.target

    @property
    def family(self) -> str:
        """Its name without the machine, which its wheels' tag already gives."""
        return self.name.removesuffix(f"_{self.runs_on.machine}")

    @property
    def local(self) -> str:
        """What its wheels' local version starts with."""
        return names.local_form(self.family)

    @property
    def cuda_tag(self) -> str:
        """`cu126`, or nothing for a variant without CUDA."""
        return CUDA.tag(self.cuda) if self.cuda else ""

    @property
    def rocm_tag(self) -> str:
        return ROCM.tag(self.rocm) if self.rocm else ""

    @property
    def rocm_toolchain(self) -> str:
        """A ROCm that the user supplies has whichever libraries it has."""
        is_apart = self.rocm_maths and self.rocm in LOCKED_ROCMS
        return self.rocm_tag + ("_maths" if is_apart else "")


@dataclass(frozen=True)
class GivenTorch:
    """The torch that a project is built against: a requirement, or wheels and their folders."""

    requirement: str = ""
    paths: tuple[str, ...] = ()


@dataclass(frozen=True)
class Row:
    """One wheel."""

    name: str
    python: str
    python_tag: str
    variant: Variant
    torch: GivenTorch | None = None
    extension: str = ""  # Its name under `extensions`. Its torch is then that of the row `base`.

    @property
    def base(self) -> str:
        return f"{self.python_tag}_{self.variant.name}"

    @property
    def needs_torch(self) -> bool:
        return bool(self.torch or self.extension)

    @property
    def is_free_threaded(self) -> bool:
        return self.python.endswith("t")


@dataclass(frozen=True)
class Versioning:
    label: str = ""
    commit: bool = False
    keep_rc: bool = False


@dataclass(frozen=True)
class DestinationSettings:
    name: str
    kind: str
    settings: dict[str, str]
    channels: tuple[str, ...] = CHANNELS
    max_size: int | None = None


@dataclass(frozen=True)
class Upstream:
    repository: str
    package: str


@dataclass(frozen=True)
class Matrix:
    path: Path
    recipe: str | None
    sources: dict[str, Source]
    rows: tuple[Row, ...]
    build_requirements: tuple[str, ...]
    test_requirements: tuple[str, ...]
    precompiled_headers: str | None
    release_rows: tuple[Row, ...]
    versioning: Versioning
    destinations: dict[str, DestinationSettings]
    upstream: Upstream | None
    require_licences: bool = False
    external_libraries: tuple[str, ...] = ()
    idle_pythons: tuple[str, ...] = ()  # Listed at the top, and taken by no variant.
    environment: tuple[tuple[str, str], ...] = ()
    libraries: tuple[str, ...] = ()
    # Each extension is a matrix of its own, which shares this one's file and toolchains.
    extensions: dict[str, "Matrix"] = field(default_factory=dict)
    extension: str = ""  # The name of such a one.

    def own(self, stem: str) -> str:
        """Names a lock that the extensions do not share."""
        return f"{stem}.{self.extension}" if self.extension else stem

    def extension_rows(self, base: str) -> list[Row]:
        return [r for each in self.extensions.values() for r in each.rows if r.base == base]

    def beside(self, name: str) -> Path:
        """Real, since another module's matrix is reached through a link that `..` would leave."""
        return (self.path.resolve().parent / os.path.expanduser(name)).resolve()

    def variant_of(self, local: str | None) -> Variant | None:
        """Gives the variant that a local version names, for the first machine that has it."""
        found = (
            r.variant for r in self.rows if f"{local or ''}.".startswith(f"{r.variant.local}.")
        )
        return max(found, key=lambda variant: len(variant.local), default=None)

    def row(self, name: str) -> Row:
        rows = {row.name: row for row in self.rows}
        if name not in rows:
            raise TorchwheelError(f"{self.path}: {unknown('row', name, rows)}")
        return rows[name]

    def source(self, name: str) -> Source:
        if name not in self.sources:
            raise TorchwheelError(f"{self.path}: {unknown('source', name, self.sources)}")
        return self.sources[name]
