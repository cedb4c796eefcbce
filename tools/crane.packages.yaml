# The client with which //toolchains:push sends the worker image.
format: 1
conda:
  packages: [crane]
  dependencies: false
