# As cu126, with the newest clang that this nvcc takes as its host compiler.
format: 1
conda:
  packages:
    - clang-17
    - cuda-cccl_linux-64
    - cuda-crt-dev_linux-64=12.4.131
    - cuda-crt-tools=12.4.131
    - cuda-cudart-dev_linux-64
    - cuda-cudart-static_linux-64
    - cuda-cuobjdump
    - cuda-driver-dev_linux-64
    - cuda-nvcc-dev_linux-64=12.4.131
    - cuda-nvcc-tools=12.4.131
    - cuda-nvml-dev
    - cuda-nvvm-tools=12.4.131
    - cuda-profiler-api
    - cuda-version=12.4
    - icu
    - libclang-cpp17
    - libgcc
    - libiconv
    - libllvm17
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
    - nvidia-cuda-nvrtc-cu12==12.4.127; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cuda-runtime-cu12==12.4.127; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cuda-cupti-cu12==12.4.127; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cudnn-cu12==9.1.0.70; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cublas-cu12==12.4.5.8; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cufft-cu12==11.2.1.3; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-curand-cu12==10.3.5.147; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cusolver-cu12==11.6.1.9; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cusparse-cu12==12.3.1.170; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cusparselt-cu12==0.6.2; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-nccl-cu12==2.21.5; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-nvtx-cu12==12.4.127; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-nvjitlink-cu12==12.4.127; platform_system == "Linux" and platform_machine == "x86_64"
