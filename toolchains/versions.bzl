"""The versions that have a lock. Each gives a repository, a constraint and a toolchain."""

PYTHON_TAGS = ["cp39", "cp310", "cp311", "cp312", "cp313"]

CUDA_TAGS = ["cu126"]
