# Debian's ROCm 7.2: the runtime.
format: 1
debian:
  - suite: experimental
    packages:
      - libamd-comgr-dev=7.2.4+dfsg
      - libamd-comgr3=7.2.4+dfsg
      - libamdhip64-7=7.2.4
      - libamdhip64-dev=7.2.4
      - libhiprtc-builtins7=7.2.4
      - libhiprtc7=7.2.4
      - libhsa-runtime-dev=7.2.4+dfsg
      - libhsa-runtime64-1=7.2.4+dfsg
      - libroctx-dev=7.2.4
      - libroctx64-4=7.2.4
      - rocm-device-libs-22=7.2.4+dfsg
  # For tests on an older system. rocSOLVER needs glibc 2.43.
  - suite: forky
    packages: [libc6, libgcc-s1, libstdc++6]
  - suite: trixie
    packages:
      - libbsd0
      - libdrm-amdgpu1
      - libdrm2
      - libedit2
      - libelf1t64
      - libffi8
      - libllvm22
      - liblzma5
      - libmd0
      - libnuma1
      - libtinfo6
      - libxml2
      - libz3-4
      - libzstd1
