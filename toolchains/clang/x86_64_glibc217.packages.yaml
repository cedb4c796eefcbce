# The C and C++ libraries of manylinux2014.
format: 1
conda:
  packages:
    - libgcc-devel_linux-64=13
    - libstdcxx-devel_linux-64=13
    - llvm-openmp=18.1.8
    - kernel-headers_linux-64=3.10
    - sysroot_linux-64=2.17
  dependencies: false
