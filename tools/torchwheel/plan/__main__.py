"""`plan REQUEST.json CONFIGURED FOLDER [HEADER_SETS.json]`: scans a configured row.

It leaves in FOLDER plan.bzl, and read.json: the source files on whose content the plan depends.
"""

import gc
import json
import sys
from pathlib import Path

from torchwheel.configure.request import Request
from torchwheel.errors import exit_status
from torchwheel.plan.precompiled import load_header_sets
from torchwheel.plan.project import Project
from torchwheel.plan.repository import write_repository
from torchwheel.recipe.reads import noting_reads


def main(request_file: str, configured: str, folder: str, headers_file: str = "") -> None:
    # Millions of small objects are made and none is freed; collecting only takes time.
    gc.disable()
    request = Request.load(Path(request_file))
    header_sets = load_header_sets(Path(headers_file)) if headers_file else []
    with noting_reads(request.source_repository) as read:
        plan = Project(request, Path(configured)).plan(header_sets)
    write_repository(plan, Path(folder))
    Path(folder, "read.json").write_text(json.dumps(sorted(read & request.source_files)))


if __name__ == "__main__":
    sys.exit(exit_status(lambda: main(*sys.argv[1:])))
