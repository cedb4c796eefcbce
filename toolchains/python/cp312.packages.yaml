# CPython, and the NumPy that upstream builds against.
format: 1
conda:
  packages: [python 3.12.* *_cpython, libstdcxx]
  omit: [ld_impl_linux-64, tk]
pypi:
  python: 3.12
  requirements: [numpy==2.1.0]
