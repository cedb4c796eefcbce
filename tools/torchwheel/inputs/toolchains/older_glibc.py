"""Keeps one function from tying a library to a glibc that few systems have.

glibc 2.43 gave sqrtf a new version, with the same results. Debian's rocSOLVER needs nothing else
of that release.
"""

import struct
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.gnuversions import GNUVerNeedSection, GNUVerSymSection
from elftools.elf.sections import SymbolTableSection

_NEW, _OLD = "GLIBC_2.43", "GLIBC_2.2.5"
_SAME_IN_BOTH = {"sqrtf"}
_VERNAUX = struct.Struct("<IHHII")


def ask_for_old_sqrtf(library: Path) -> None:
    """Edits the library in place, unless it needs more of the new version."""
    with library.open("r+b") as stream:
        elf = ELFFile(stream)
        needs = elf.get_section_by_name(".gnu.version_r")
        if not isinstance(needs, GNUVerNeedSection):
            return
        versions = {
            version.name: version.entry
            for need, its_versions in needs.iter_versions()
            if need.name == "libm.so.6"
            for version in its_versions
        }
        new, old = versions.get(_NEW), versions.get(_OLD)
        if not (new and old and _symbols_of(elf, new.vna_other) <= _SAME_IN_BOTH):
            return
        before = _VERNAUX.pack(*new.values())
        after = old.vna_hash, new.vna_flags, new.vna_other, old.vna_name, new.vna_next
        stream.seek(needs["sh_offset"] + needs.data().index(before))
        stream.write(_VERNAUX.pack(*after))


def _symbols_of(elf: ELFFile, version: int) -> set[str]:
    symbols, versions = map(elf.get_section_by_name, (".dynsym", ".gnu.version"))
    assert isinstance(symbols, SymbolTableSection)
    assert isinstance(versions, GNUVerSymSection)
    pairs = zip(symbols.iter_symbols(), versions.iter_symbols(), strict=True)
    return {symbol.name for symbol, its in pairs if its["ndx"] == version}
