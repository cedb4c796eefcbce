# What `rocm_maths` adds to rocm72: the libraries that PyTorch links.
format: 1
debian:
  - suite: experimental
    packages:
      - libhipblas-common-dev=7.2.4
      - libhipblas-dev=7.2.4
      - libhipblas3=7.2.4
      - libhipblaslt-dev=7.2.4+dfsg
      - libhipblaslt1=7.2.4+dfsg
      - libhipcub-dev=7.2.4
      - libhipfft-dev=7.2.4
      - libhipfft0=7.2.4
      - libhiprand-dev=7.2.4
      - libhiprand1=7.2.4
      - libhipsolver-dev=7.2.4
      - libhipsolver1=7.2.4
      - libhipsparse-dev=7.2.4
      - libhipsparse4=7.2.4
      - libmiopen-dev=7.2.4+dfsg
      - libmiopen1=7.2.4+dfsg
      - librccl-dev=7.2.4
      - librccl1=7.2.4
      - librocblas-dev=7.2.4
      - librocblas5=7.2.4
      - librocfft-dev=7.2.4
      - librocfft0=7.2.4
      - librocm-smi-dev=7.2.4
      - librocm-smi64-7=7.2.4
      - librocprim-dev=7.2.4
      - librocrand-dev=7.2.4
      - librocrand1=7.2.4
      - librocsolver-dev=7.2.4
      - librocsolver0=7.2.4
      - librocsparse-dev=7.2.4
      - librocsparse1=7.2.4
      - librocthrust-dev=7.2.4
  - suite: sid
    packages: [libboost-atomic1.90.0, libboost-filesystem1.90.0, libfmt11]
  - suite: trixie
    packages: [libbz2-1.0, libsqlite3-0]
