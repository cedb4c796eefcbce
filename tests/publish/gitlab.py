"""A stand-in held to GitLab's "PyPI packages in the package registry" and "Deploy tokens".

The statuses and messages are those of its lib/api/pypi_packages.rb. Its CreatePackageService finds
or creates a version's package without a lock, which is the race.
"""

from urllib.parse import quote

from flask import Flask, redirect, request

from tests.publish.servers import PASSWORD

REGISTRY = "/api/v4/projects/acme/torch/packages/pypi"


def gitlab():
    program, files = Flask("gitlab"), {}
    program.files = files

    @program.before_request
    def authenticate():
        password = request.authorization and request.authorization.password
        if password == "outsider":
            return {"message": "404 Project Not Found"}, 404
        if password == "reader":
            return ({"message": "403 Forbidden"}, 403) if request.method == "POST" else None
        if password != PASSWORD:
            return {"message": "401 Unauthorized"}, 401
        return None

    @program.post(REGISTRY)
    def upload():
        content = request.files["content"]
        if content.filename in files:
            return {"message": "Validation failed: File name has already been taken"}, 400
        files[content.filename] = (
            request.form["name"],
            request.form["sha256_digest"],
            content.read(),
        )
        return {"message": "201 Created"}, 201

    @program.get(f"{REGISTRY}/simple/<project>", strict_slashes=False)
    def simple(project):
        links = [
            f'<a href="{REGISTRY}/files/{claimed}/{quote(name)}#sha256={claimed}">{name}</a>'
            for name, (own, claimed, _) in files.items()
            if own == project
        ]
        return "".join(links) or redirect(f"https://example.invalid/simple/{project}/")

    @program.get(f"{REGISTRY}/files/<claimed>/<name>")
    def download(claimed, name):
        return files[name][2]

    return program
