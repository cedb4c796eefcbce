# The only CPython of our versions that a registry has for LoongArch. Tests run it.
format: 1
debian:
  suite: forky
  architecture: loong64
  packages:
    - libexpat1
    - libffi8
    - libpython3.13-minimal
    - libpython3.13-stdlib
    - python3.13-minimal
    - zlib1g
