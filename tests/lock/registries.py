"""Publishes small packages, with the indexes that each client reads, on a loopback mirror."""

import contextlib
import hashlib
import json
from collections import defaultdict
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote

from tests.mirror import zip_of

# Bazel's sandbox maps one user, so apt cannot switch from root to `_apt` there.
APT_KEEPS_ITS_USER = 'APT::Sandbox::User "root";'
APT_TAKES_UNSIGNED = 'Acquire::AllowInsecureRepositories "true";'


class IndexHandler(BaseHTTPRequestHandler):
    """Resolvers ask more of a server than downloads do: HEAD, and the type of a page."""

    def do_HEAD(self):
        mirror, path = self.server.mirror, unquote(self.path)
        mirror.requests.append(path)
        content = mirror.files.get(path, b"")
        self.send_response(200 if path in mirror.files else 404)
        self.send_header("Content-Type", "text/html" if path.endswith("/") else "text/plain")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        return content

    def do_GET(self):
        with contextlib.suppress(ConnectionError):
            self.wfile.write(self.do_HEAD())

    def log_message(self, *arguments):
        pass


class Registries:
    def __init__(self, mirror):
        self.mirror = mirror
        self.conda_records = {}
        self.debian_stanzas = defaultdict(list)
        self._index_conda()

    def wheel(self, name, version, requires=(), tag="py3-none-any", python=None, note=""):
        metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        metadata += [f"Requires-Dist: {requirement}" for requirement in requires]
        metadata += [f"Requires-Python: {python}"] if python else []
        stem = f"{name.replace('-', '_')}-{version}"
        files = {
            f"{stem}.dist-info/METADATA": "\n".join(metadata) + f"\n\n{note}",
            f"{stem}.dist-info/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        }
        entry = self.mirror.add("pypi", name, f"{stem}-{tag}.whl", zip_of(files), version)
        if python:
            page = f"/simple/{name}/"
            head, _, link = self.mirror.files[page].rpartition(b"<a ")
            attribute = f'<a data-requires-python="{python.replace(">", "&gt;")}" '
            self.mirror.files[page] = head + attribute.encode() + link
        return entry

    def withdraw_wheels(self, name):
        del self.mirror.files[f"/simple/{name}/"]

    def conda(self, name, version, depends=()):
        file = f"{name}-{version}-0.conda"
        self.conda_records[file] = {
            "name": name,
            "version": version,
            "build": "0",
            "build_number": 0,
            "subdir": "linux-64",
            "depends": list(depends),
            "sha256": _sha256(file.encode()),
        }
        self._index_conda()

    def withdraw_conda(self, file):
        del self.conda_records[file]
        self._index_conda()

    def _index_conda(self):
        for subdir, records in {"linux-64": self.conda_records, "noarch": {}}.items():
            index = {"info": {"subdir": subdir}, "packages": {}, "packages.conda": records}
            self.mirror.files[f"/conda/{subdir}/repodata.json"] = json.dumps(index).encode()

    def deb(self, name, version):
        file = f"pool/main/{name}_{version}_all.deb"
        fields = f"Architecture: all\nFilename: {file}\nSize: 1\nSHA256: {_sha256(file.encode())}"
        self._index_debian("binary-amd64/Packages", name, version, fields)

    def debian_source(self, name, version):
        orig = f"{name}_{version.rpartition('-')[0]}.orig.tar.xz"
        files = [f"{name}_{version}.dsc", orig, f"{orig}.asc", f"{name}_{version}.debian.tar.xz"]
        sums = "".join(f"\n {_sha256(file.encode())} 1 {file}" for file in files)
        self._index_debian(
            "source/Sources", name, version, f"Directory: pool/main\nChecksums-Sha256:{sums}"
        )

    def _index_debian(self, index, name, version, fields):
        self.debian_stanzas[index].append(f"Package: {name}\nVersion: {version}\n{fields}\n")
        release = "Suite: stable\nDate: Mon, 01 Jan 2024 00:00:00 UTC\nComponents: main\n"
        release += "Architectures: amd64\nSHA256:\n"
        for path, stanzas in self.debian_stanzas.items():
            content = "\n".join(stanzas).encode()
            self.mirror.files[f"/debian/dists/stable/main/{path}"] = content
            release += f" {_sha256(content)} {len(content)} main/{path}\n"
        self.mirror.files["/debian/dists/stable/Release"] = release.encode()


def _sha256(content):
    return hashlib.sha256(content).hexdigest()
