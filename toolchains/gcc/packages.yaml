# g++, with which tests build extensions against a wheel.
format: 1
conda:
  packages: [gxx_impl_linux-64=13, sysroot_linux-64=2.28]
  omit: [libsanitizer, tzdata]
