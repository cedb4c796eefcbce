"""Reads the actions of a wheel from its plan."""

import json
from pathlib import Path
from typing import Any


def read_plan(repository: Path) -> dict[str, Any]:
    with (repository / "plan.bzl").open() as file:
        return dict(json.loads(json.loads(file.readline().removeprefix("PLAN = "))))


def unit_names(plan: dict[str, Any]) -> dict[int, str]:
    """Gives each object's source file, by the object's number."""
    return {number: name for name, numbers in plan["units"].items() for number in numbers}


def wheel_actions(plan: dict[str, Any]) -> list[dict[str, Any]]:
    """Leaves out those that serve only the library archive or the debug symbols."""
    wanted, actions = set(plan["results"]["wheels"]), []
    for action in reversed(plan["actions"]):
        if not wanted.isdisjoint(action["outputs"]):
            wanted.update(*(plan["groups"][number] for number in action["inputs"]))
            actions.append(action)
    return actions[::-1]
