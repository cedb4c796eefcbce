# clang 18, since nvcc 12.6 refuses 19, with the C and C++ libraries of manylinux_2_28.
format: 1
conda:
  packages:
    - clang-18=18.1.8
    - libgcc-devel_linux-64=13
    - libstdcxx-devel_linux-64=13
    - libxml2-16 ==2.15.4 hbdfff7e_1  # The build without ICU, which each compile would load.
    - lld=18.1.8
    - llvm-openmp=18.1.8
    - llvm-tools-18=18.1.8
    - sysroot_linux-64=2.28
  omit: [tzdata]
