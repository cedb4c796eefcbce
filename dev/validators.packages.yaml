# Other projects' readers and servers, by which the tests judge what we write.
format: 1
pypi:
  python: 3.12
  requirements:
    - cyclonedx-python-lib[json-validation]
    - devpi-server
    - flask
    - flask-cors
    - in-toto-attestation
    - moto[s3]
    - pypiserver[passlib]
    - uv
debian:
  suite: bookworm
  packages: [docker-registry]
