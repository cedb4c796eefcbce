"""Python requirements as written in a matrix or a package list."""

from packaging.requirements import InvalidRequirement, Requirement

from torchwheel.matrix.document import Value


def read_requirements(value: Value | None) -> tuple[str, ...]:
    """Checks a list of PEP 508 requirements, and gives each in its standard spelling."""
    requirements: list[str] = []
    for item in value.items() if value else []:
        try:
            requirement = Requirement(item.text())
        except InvalidRequirement as error:
            reason = str(error).splitlines()[0]
            raise item.error(
                f"{item.text()!r} is not a requirement such as 'numpy==2.1.0': {reason}"
            ) from error
        if requirement.url:
            raise item.error(f"{item.text()!r} has an address, which no lock holds; give a version")
        if str(requirement) in requirements:
            raise item.error(f"{item.text()!r} is listed twice; keep one")
        requirements.append(str(requirement))
    return tuple(requirements)
