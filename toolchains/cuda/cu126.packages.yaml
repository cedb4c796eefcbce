# nvcc and the headers that no wheel has come from conda; every shared library from a wheel.
format: 1
conda:
  packages:
    - cuda-cccl_linux-64
    - cuda-crt-dev_linux-64=12.6.85
    - cuda-crt-tools=12.6.85
    - cuda-cudart-dev_linux-64
    - cuda-cudart-static_linux-64
    - cuda-cuobjdump
    - cuda-driver-dev_linux-64
    - cuda-nvcc-dev_linux-64=12.6.85
    - cuda-nvcc-tools=12.6.85
    - cuda-nvml-dev
    - cuda-nvvm-tools=12.6.85
    - cuda-profiler-api
    - cuda-version=12.6
    - libgcc
    - libstdcxx
  dependencies: false
pypi:
  python: 3.12
  dependencies: false
  requirements:
    - nvidia-cuda-nvrtc-cu12==12.6.77; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cuda-runtime-cu12==12.6.77; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cuda-cupti-cu12==12.6.80; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cudnn-cu12==9.5.1.17; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cublas-cu12==12.6.4.1; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cufft-cu12==11.3.0.4; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-curand-cu12==10.3.7.77; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cusolver-cu12==11.7.1.2; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cusparse-cu12==12.5.4.2; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-cusparselt-cu12==0.6.3; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-nccl-cu12==2.21.5; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-nvtx-cu12==12.6.77; platform_system == "Linux" and platform_machine == "x86_64"
    - nvidia-nvjitlink-cu12==12.6.85; platform_system == "Linux" and platform_machine == "x86_64"
