"""Reads which GPU toolchain a variant uses, and what it compiles for."""

import re
from dataclasses import dataclass

from torchwheel.matrix.document import Value
from torchwheel.matrix.forms import Form, text


@dataclass(frozen=True)
class Accelerator:
    """Only the shapes of versions and architectures are known here. Registries know the rest."""

    key: str
    title: str
    prefix: str
    major_digits: int  # In a tag such as cu126 or rocm64.
    example_version: str
    architecture: str
    example: str
    machines: tuple[str, ...]

    def tag(self, version: str) -> str:
        return self.prefix + version.replace(".", "")

    @property
    def _tag_pattern(self) -> str:
        return rf"{self.prefix}[1-9][0-9]{{{self.major_digits - 1}}}{_MINOR}"

    def _version(self, spelling: str) -> str:
        digits, split = spelling.removeprefix(self.prefix), self.major_digits
        return digits if "." in digits else f"{digits[:split]}.{digits[split:]}"

    @property
    def _expected(self) -> str:
        example = self.example_version
        return f"a {self.title} version such as {example} or {self.tag(example)}"

    @property
    def form(self) -> Form[str]:
        pattern = rf"[1-9][0-9]?\.{_MINOR}|{self._tag_pattern}"
        title = f"a version, such as `{self.example_version}`"
        return text(pattern, self._expected, title).then(self._version)

    def version_of(self, variant: str, stated: str | None, place: Value) -> str | None:
        """A variant's name ends up in the wheel's version, so it must not say another."""
        first = variant.partition("_")[0]
        named = first if re.fullmatch(rf"{self.prefix}\d+", first) else None
        if stated is None:
            if named and not re.fullmatch(self._tag_pattern, named):
                raise place.error(f"{named!r} is not {self._expected}")
            return self._version(named) if named else None
        if first == "cpu" or named not in (None, self.tag(stated)):
            raise place.error(
                f"a variant named {variant} cannot use {self.title} {stated}; "
                f"name it {self.tag(stated)}"
            )
        return stated

    def read_architectures(self, value: Value) -> tuple[str, ...]:
        has_ptx = self.key == "cuda"
        found: dict[str, str] = {}
        for item in value.items():
            for word in re.findall(r"[^\s;,]+", item.text()):
                name = re.sub(r"(?i)\+ptx$", "", word) if has_ptx else word
                if not re.fullmatch(self.architecture, name):
                    raise item.error(
                        f"{word!r} is not a {self.title} architecture; write them as {self.example}"
                    )
                if name in found:
                    raise item.error(f"architecture {name} is listed twice; keep one")
                found[name] = name if name == word else f"{name}+PTX"
        if not found:
            raise value.error(f"list at least one architecture, such as {self.example}")
        return tuple(found.values())


_MINOR = "(?:0|[1-9][0-9]?)"
CUDA = Accelerator(
    key="cuda",
    title="CUDA",
    prefix="cu",
    major_digits=2,
    example_version="12.6",
    architecture=r"[1-9][0-9]?\.[0-9][af]?",
    example="8.6;9.0+PTX",
    machines=("x86_64", "aarch64"),
)
LOCKED_ROCMS = ("6.4", "7.2")
ROCM = Accelerator(
    key="rocm",
    title="ROCm",
    prefix="rocm",
    major_digits=1,
    example_version=LOCKED_ROCMS[0],
    architecture=r"gfx[0-9]{2,3}[0-9a-f]",
    example="gfx90a;gfx942",
    machines=("x86_64",),
)
