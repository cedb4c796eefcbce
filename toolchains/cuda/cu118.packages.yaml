# As cu126, with the newest clang that this nvcc takes as its host compiler. Only Debian has this nvcc.
format: 1
conda:
  packages:
    - clang-14
    - libclang-cpp14
    - libgcc
    - libllvm14
    - libstdcxx
    - libzlib
    - llvm-openmp=18.1.8
  dependencies: false
debian:
  - suite: bookworm
    component: non-free
    packages: [libnvidia-ml-dev, nvidia-cuda-dev, nvidia-cuda-toolkit]
  - suite: bookworm
    packages: [libcu++-dev, libcub-dev, libthrust-dev]
pypi:
  python: 3.12
  dependencies: false
  requirements:
    - nvidia-cuda-nvrtc-cu11==11.8.89; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cuda-runtime-cu11==11.8.89; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cuda-cupti-cu11==11.8.87; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cudnn-cu11==9.1.0.70; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cublas-cu11==11.11.3.6; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cufft-cu11==10.9.0.58; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-curand-cu11==10.3.0.86; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cusolver-cu11==11.4.1.48; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cusparse-cu11==11.7.5.86; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-nccl-cu11==2.21.5; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-nvtx-cu11==11.8.86; platform_system == "Linux" and platform_machine == "x86_64"
