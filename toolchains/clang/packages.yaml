# clang 18, since nvcc 12.6 refuses 19, with the C and C++ libraries of manylinux_2_28.
format: 1
conda:
  packages:
    - clang=18.1.8
    - clangxx=18.1.8
    - libgcc-devel_linux-64=13
    - libstdcxx-devel_linux-64=13
    - lld=18.1.8
    - llvm-openmp=18.1.8
    - llvm-tools=18.1.8
    - sysroot_linux-64=2.28
  omit: [binutils_impl_linux-64, ld_impl_linux-64, tzdata]
