# The C and C++ libraries of LoongArch, and the emulator that runs probes and tests.
format: 1
debian:
  - suite: trixie
    packages:
      - libc6-dev-loong64-cross
      - libc6-loong64-cross
      - libgcc-13-dev-loong64-cross
      - libgcc-s1-loong64-cross
      - libstdc++-13-dev-loong64-cross
      - libstdc++6-loong64-cross
      - linux-libc-dev-loong64-cross
      - linux-libc-dev
      - qemu-user
  - suite: forky
    architecture: loong64
    packages: [libc6, libomp5]
