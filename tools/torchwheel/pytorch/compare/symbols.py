"""What a wheel's libraries export, in names that depend on neither compiler nor C++ ABI."""

import ctypes
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from torchwheel.host.errors import TorchwheelError
from torchwheel.wheel.elf import read_binary

_SPELLINGS = (
    (re.compile(r"\[abi:cxx11\]|__cxx11::"), ""),
    (re.compile(r"(?<=>) (?=>)"), ""),
    (
        re.compile(r"std::basic_string<char, std::char_traits<char>, std::allocator<char>>"),
        "std::string",
    ),
    (re.compile(r"std::string >"), "std::string>"),
    # nvcc's stubs spell out an anonymous namespace, with hashes that depend on the build.
    (re.compile(r"(_GLOBAL__N__)[0-9a-f]{8}(_\d+_\w+?_cu_)[0-9a-f]{8}"), r"\1\2"),
)
_LINKERS_OWN = ("__bss_start", "_edata", "_end", "_fini", "_init")


@dataclass(frozen=True)
class Symbols:
    """Each is `LIBRARY: NAME`."""

    promised: set[str]
    incidental: set[str]  # Copies of inline code, which a compiler may emit or not.


def exported_symbols(files: Mapping[str, Path]) -> dict[str, Symbols]:
    """A weak symbol is promised only if another binary imports it, as with const_data_ptr<T>."""
    binaries = {name: binary for name, file in files.items() if (binary := read_binary(file))}
    imported = {symbol.name for binary in binaries.values() for symbol in binary.imports}
    result = {}
    for name, binary in binaries.items():
        if binary.soname:
            symbols = result[name] = Symbols(set(), set())
            for symbol, is_strong in binary.exports().items():
                if symbol in _LINKERS_OWN:
                    continue
                group = symbols.promised if is_strong or symbol in imported else symbols.incidental
                group.add(f"{Path(name).name}: {neutral_name(symbol)}")
    return result


def neutral_name(symbol: str) -> str:
    if not symbol.startswith("_Z"):
        return symbol
    runtime = _cxx_runtime()
    pointer = runtime["demangle"](symbol.encode(errors="surrogateescape"), None, None, None)
    if not pointer:
        return symbol
    name = ctypes.string_at(pointer).decode(errors="surrogateescape")
    runtime["free"](ctypes.c_void_p(pointer))
    for pattern, spelling in _SPELLINGS:
        name = pattern.sub(spelling, name)
    return name


@cache
def _cxx_runtime() -> dict[str, "ctypes._NamedFuncPointer"]:
    try:
        library = ctypes.CDLL("libstdc++.so.6")
    except OSError as error:
        raise TorchwheelError(f"{error}. Install libstdc++, which torch needs too.") from None
    demangle = library["__cxa_demangle"]
    demangle.restype = ctypes.c_void_p
    return {"demangle": demangle, "free": ctypes.CDLL(None)["free"]}
