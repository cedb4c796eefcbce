# What compiles HIP for ROCm 6. Each version of it is laid beside this.
format: 1
conda:
  packages:
    - clang-18=18.1.8
    - clang-tools=18.1.8
    - libclang-cpp18.1
    - libgcc
    - libiconv
    - libllvm18
    - liblzma
    - libstdcxx
    - libxml2-16 ==2.15.4 hbdfff7e_1
    - libzlib
    - lld=18.1.8
    - llvm-openmp=18.1.8
    - llvm-tools-18=18.1.8
    - zstd
  dependencies: false
debian:
  suite: trixie
  packages: [rocm-device-libs-17]  # clang 18 cannot read the bitcode of a newer LLVM.
pypi:
  python: 3.12
  requirements: [patchelf==0.17.2.*]
