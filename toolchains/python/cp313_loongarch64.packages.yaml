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
    # PyPI has no MarkupSafe for LoongArch. Debian's NumPy is only for later Pythons.
    - python3-jinja2
    - python3-markupsafe
