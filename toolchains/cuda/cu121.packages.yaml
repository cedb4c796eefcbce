# As cu126, with the newest clang that this nvcc takes as its host compiler.
format: 1
conda:
  packages:
    - clang-15
    - cuda-cccl_linux-64
    - cuda-cudart-dev_linux-64
    - cuda-cudart-static_linux-64
    - cuda-cuobjdump
    - cuda-driver-dev_linux-64
    - cuda-nvcc-dev_linux-64=12.1.105
    - cuda-nvcc-tools=12.1.105
    - cuda-nvml-dev
    - cuda-profiler-api
    - cuda-version=12.1
    - icu
    - libclang-cpp15
    - libgcc
    - libiconv
    - libllvm15
    - liblzma
    - libstdcxx
    - libxml2
    - libzlib
    - llvm-openmp=18.1.8
    - zstd
  dependencies: false
pypi:
  python: 3.12
  dependencies: false
  requirements:
    - nvidia-cuda-nvrtc-cu12==12.1.105; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cuda-runtime-cu12==12.1.105; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cuda-cupti-cu12==12.1.105; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cudnn-cu12==9.1.0.70; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cublas-cu12==12.1.3.1; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cufft-cu12==11.0.2.54; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-curand-cu12==10.3.2.106; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cusolver-cu12==11.4.5.107; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cusparse-cu12==12.1.0.106; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-nccl-cu12==2.21.5; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-nvtx-cu12==12.1.105; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-nvjitlink-cu12==12.1.105; platform_system == "Linux" and platform_machine == "x86_64"
