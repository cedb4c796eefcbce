"""Uses all that the smoke_test rule hands to a script."""

import ctypes
import importlib.metadata
import json
import os
import subprocess
import sys
from pathlib import Path

import question

assert sys.version_info[:2] == (3, 9)
assert (
    importlib.metadata.version("question") == json.loads(Path(sys.argv[1]).read_text())["version"]
)
source = Path(__file__).with_name("twice.cpp")
subprocess.run([os.environ["CXX"], "-shared", "-fPIC", source, "-o", "twice.so"], check=True)
assert ctypes.CDLL("./twice.so").twice(question.VALUE) == 84
