# Static MKL. Its OpenMP runtime is the clang toolchain's.
format: 1
conda:
  packages: [mkl-include=2024.2.2, mkl-static=2024.2.2]
  dependencies: false
