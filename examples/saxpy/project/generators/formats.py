"""Writes the C++ header that maps the buffer protocol's format codes to an enum."""

import json
import sys
from pathlib import Path

HEADER = """\
#pragma once
#include <optional>
#include <string_view>

namespace saxpy {{

enum class Format {{ {names} }};

inline std::optional<Format> parse_format(std::string_view code) {{
{branches}
  return std::nullopt;
}}

}}  // namespace saxpy
"""


def main(table: str, output: str) -> None:
    codes = json.loads(Path(table).read_text(encoding="utf-8"))
    branches = [f'  if (code == "{code}") return Format::{name};' for name, code in codes.items()]
    text = HEADER.format(names=", ".join(codes), branches="\n".join(branches))
    Path(output).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
