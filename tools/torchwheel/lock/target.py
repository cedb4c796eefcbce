"""The machine that Python packages are locked for, whichever machine does the locking."""

from packaging.requirements import Requirement

# The toolchains hold the latest patch release, so `Requires-Python: >=3.9.2` must pass.
_LATE_PATCH = 99

PLATFORMS = (
    *(f"manylinux_2_{minor}_x86_64" for minor in range(28, 4, -1)),
    "manylinux2014_x86_64",  # pip adds manylinux2010 and manylinux1.
)


def marker_environment(python: str) -> dict[str, str]:
    return {
        "implementation_name": "cpython",
        "implementation_version": f"{python}.{_LATE_PATCH}",
        "os_name": "posix",
        "platform_machine": "x86_64",
        "platform_python_implementation": "CPython",
        "platform_release": "4.18.0",
        "platform_system": "Linux",
        "platform_version": "",
        "python_full_version": f"{python}.{_LATE_PATCH}",
        "python_version": python,
        "sys_platform": "linux",
    }


def applies(requirement: Requirement, python: str) -> bool:
    return requirement.marker is None or requirement.marker.evaluate(marker_environment(python))
