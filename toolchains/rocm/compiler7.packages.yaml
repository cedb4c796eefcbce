# What compiles HIP for ROCm 7, whose headers need a later clang. The bitcode is ROCm's own.
format: 1
conda:
  packages:
    - clang-22=22.1.0
    - clang-tools=22.1.0
    - libclang-cpp22.1=22.1.0
    - libgcc
    - libiconv
    - libllvm22=22.1.0
    - liblzma
    - libstdcxx
    - libxml2-16 ==2.15.4 hbdfff7e_1
    - libzlib
    - lld=22.1.0
    - llvm-openmp=22.1.0
    - llvm-tools-22=22.1.0
    - zstd
  dependencies: false
pypi:
  python: 3.12
  requirements: [patchelf==0.17.2.*]
