"""What a wheel says about itself: its name, its version and its .dist-info files."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from packaging.utils import InvalidName, canonicalize_name
from packaging.version import InvalidVersion, Version

from torchwheel.errors import TorchwheelError


@dataclass(frozen=True)
class Distribution:
    """The keys of `texts` and `sources` are paths inside the .dist-info folder."""

    name: str
    version: str
    metadata: str
    entry_points: str = ""
    texts: Mapping[str, str] = field(default_factory=dict)
    sources: Mapping[str, str] = field(default_factory=dict)  # The values are logical paths.

    def __post_init__(self) -> None:
        try:
            canonicalize_name(self.name, validate=True)
        except InvalidName:
            raise TorchwheelError(
                f"{self.name!r} is not a project name. Use letters, digits, '.', '_' and '-'."
            ) from None
        parse_version(self.version)

    @property
    def stem(self) -> str:
        """The start of the names of the wheel and of its .dist-info folder."""
        return f"{canonicalize_name(self.name).replace('-', '_')}-{Version(self.version)}"

    @property
    def dist_info(self) -> str:
        return f"{self.stem}.dist-info"

    def to_json(self) -> dict[str, Any]:
        """Gives plain data, ready for `json.dumps`."""
        return asdict(self)

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Distribution":
        return cls(**data)


def parse_version(text: str) -> Version:
    try:
        return Version(text)
    except InvalidVersion:
        raise TorchwheelError(
            f"{text!r} is not a version. Write one that PEP 440 allows, such as 2.6.0+cu126."
        ) from None


def wheel_tag(python_tag: str, platform_tag: str) -> str:
    """Gives the tag of a wheel for one CPython; "cp313t" is the free-threaded ABI of cp313."""
    return f"{python_tag.removesuffix('t')}-{python_tag}-{platform_tag}"


def wheel_filename(distribution: Distribution, python_tag: str, platform_tag: str) -> str:
    return f"{distribution.stem}-{wheel_tag(python_tag, platform_tag)}.whl"


def entry_points_text(groups: Mapping[str, Mapping[str, str]]) -> str:
    """Renders {group: {name: "module:object"}} as entry_points.txt."""
    return "\n".join(
        f"[{group}]\n" + "".join(f"{name} = {entries[name]}\n" for name in sorted(entries))
        for group, entries in sorted(groups.items())
        if entries
    )
