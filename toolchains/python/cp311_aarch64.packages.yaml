# CPython and NumPy for aarch64: their headers for builds, and the rest for tests.
format: 1
conda:
  subdir: linux-aarch64
  packages: [python 3.11.* *_cpython]
  omit: [ld_impl_linux-aarch64, tk]
pypi:
  platform: manylinux_2_28_aarch64
  python: 3.11
  requirements: [numpy==2.1.0]
