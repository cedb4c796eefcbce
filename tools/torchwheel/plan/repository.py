"""Writes a plan as a Bazel repository, whose one target hands it to the wheel's rule."""

import json
from pathlib import Path

from torchwheel.plan.model import SOURCE, Plan


def write_repository(plan: Plan, folder: Path) -> None:
    data = plan.to_json()
    prefix = SOURCE + "/"
    sources = [path.removeprefix(prefix) for path in data["files"] if path.startswith(prefix)]
    copies = [f"copies/{number}" for number in range(len(plan.copies))]
    (folder / "copies").mkdir(exist_ok=True)
    for name, content in zip(copies, plan.copies.values(), strict=True):
        (folder / name).write_bytes(content)
    values = {
        "PLAN": json.dumps(data, separators=(",", ":"), ensure_ascii=False),
        "SOURCES": sources,
        "COPIES": copies,
    }
    # Labels are bytes to Bazel, so their characters must not become escapes.
    lines = [
        f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in values.items()
    ]
    (folder / "plan.bzl").write_text("".join(lines), encoding="utf-8")
