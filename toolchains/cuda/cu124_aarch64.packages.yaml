# The libraries for aarch64, beside cu124's compiler. These versions of cuDNN and NCCL have none.
format: 1
pypi:
  python: 3.12
  platform: manylinux_2_28_aarch64
  dependencies: false
  requirements:
    - nvidia-cuda-nvrtc-cu12==12.4.127; platform_system == "Linux" and platform_machine == "aarch64"
    - nvidia-cuda-runtime-cu12==12.4.127; platform_system == "Linux" and platform_machine == "aarch64"
    - nvidia-cuda-cupti-cu12==12.4.127; platform_system == "Linux" and platform_machine == "aarch64"
    - nvidia-cublas-cu12==12.4.5.8; platform_system == "Linux" and platform_machine == "aarch64"
    - nvidia-cufft-cu12==11.2.1.3; platform_system == "Linux" and platform_machine == "aarch64"
    - nvidia-curand-cu12==10.3.5.147; platform_system == "Linux" and platform_machine == "aarch64"
    - nvidia-cusolver-cu12==11.6.1.9; platform_system == "Linux" and platform_machine == "aarch64"
    - nvidia-cusparse-cu12==12.3.1.170; platform_system == "Linux" and platform_machine == "aarch64"
    - nvidia-cusparselt-cu12==0.6.2; platform_system == "Linux" and platform_machine == "aarch64"
    - nvidia-nvtx-cu12==12.4.127; platform_system == "Linux" and platform_machine == "aarch64"
    - nvidia-nvjitlink-cu12==12.4.127; platform_system == "Linux" and platform_machine == "aarch64"
