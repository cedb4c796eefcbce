# Bazel, its JDK, and the rule sets that stand in for the central registry's.
format: 1
conda:
  packages: [bazel=7.7.1]
  # The JDK's desktop half, which a headless server never loads.
  omit:
    - alsa-lib
    - cairo
    - font*
    - giflib
    - graphite2
    - icu
    - keyutils
    - krb5
    - lcms2
    - lerc
    - libcups
    - libdeflate
    - libedit
    - libfreetype*
    - libglib
    - libharfbuzz
    - libjpeg-turbo
    - libpng
    - libtiff
    - libwebp-base
    - libxcb
    - pixman
    - pthread-stubs
    - xorg-*
debian:
  suite: forky
  packages:
    - bazel-features
    - bazel-platforms
    - bazel-rules-cc=0.0.11
    - bazel-rules-java=7.6.5
    - bazel-rules-license=0.0.7
    - bazel-rules-proto=6.0.0
    - bazel-rules-python=0.22.1
    - bazel-skylib
