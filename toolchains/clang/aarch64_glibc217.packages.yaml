# The C and C++ libraries of manylinux2014_aarch64, and the emulator that runs probes and tests.
format: 1
conda:
  packages:
    - libgcc-devel_linux-aarch64=13
    - libstdcxx-devel_linux-aarch64=13
    - sysroot_linux-aarch64=2.17
  omit: [tzdata]
debian:
  - suite: trixie
    packages: [qemu-user]
  # This build of OpenMP needs only glibc 2.17.
  - suite: bullseye
    architecture: arm64
    packages: [libomp5-16]
