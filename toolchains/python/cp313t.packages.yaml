# Free-threaded CPython, and the NumPy that upstream builds against.
format: 1
conda:
  packages: [python 3.13.* *_cp313t, libstdcxx]
  omit: [ld_impl_linux-64, tk]
pypi:
  python: 3.13t
  requirements: [numpy==2.1.0]
