"""Downloads locked files outside Bazel, into Bazel's own repository cache."""

from __future__ import annotations

import hashlib
import tempfile
from pathlib import Path

from torchwheel.errors import TorchwheelError
from torchwheel.fetch import pypi
from torchwheel.fetch.addresses import addresses, advice
from torchwheel.fetch.cache import cache_root
from torchwheel.fetch.locks import LockedFile

_CHUNK_BYTES = 1 << 20


def download(locked: LockedFile) -> Path:
    """The cached file with the locked hash. Only a file that is absent or damaged is fetched."""
    target = cache_root() / "downloads/content_addressable/sha256" / locked.sha256 / "file"
    if target.exists() and _sha256(target) == locked.sha256:
        return target
    failures = []
    for url in addresses(locked):
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            partial = Path(scratch, "file")
            failure = _save(url, partial)
            if failure is None and (found := _sha256(partial)) != locked.sha256:
                failure = f"its sha256 is {found}, and the lock has {locked.sha256}"
            if failure is None:
                return partial.replace(target)
        failures.append(f"{pypi.without_credentials(url)}: {failure}")
    raise TorchwheelError("\n".join([f"cannot download {locked.file}", *failures, advice(locked)]))


def _save(url: str, path: Path) -> str | None:
    """Gives the reason when it fails."""
    from pip._vendor.urllib3.exceptions import HTTPError

    try:
        with pypi.session() as http, path.open("wb") as output:
            response = http.get(url, stream=True, headers={"Accept-Encoding": "identity"})
            if response.status_code != 200:
                return f"status {response.status_code}"
            while chunk := response.raw.read(_CHUNK_BYTES):
                output.write(chunk)
    except (OSError, HTTPError) as error:
        return pypi.describe(error)
    return None


def _sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK_BYTES):
            digest.update(chunk)
    return digest.hexdigest()
