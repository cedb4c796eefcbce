# CMake and Ninja, and the shell tools that configure scripts call.
format: 1
conda:
  packages: [cmake=3.31, coreutils, grep, ninja, sed]
