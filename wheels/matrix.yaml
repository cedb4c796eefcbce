# yaml-language-server: $schema=../rules/matrix.schema.json
# The wheels: one for each Python and variant. docs/reference/matrix.md explains each key.
# After an edit, run `./bazelw run //tools:lock`.
format: 1
recipe: pytorch
precompiled_headers: pytorch/precompiled.json
upstream: {repository: pytorch/pytorch, package: torch}

pythons: [3.9, 3.10, 3.11, 3.12, 3.13]

variants:
  cpu:
    extra_pythons: &free_threaded [3.13t]
    mkl: true
  cu126:
    extra_pythons: *free_threaded
    cuda: 12.6
    # An A100 can run neither of these: add 8.0 for it.
    architectures: 8.6;9.0+PTX
    mkl: true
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
    gil_test_requirements: [triton==3.2.0]
  cu118:
    architectures: 3.7;5.0;6.0;7.0;7.5;8.0;8.6;9.0
    mkl: true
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
    test_requirements: [triton==3.2.0]
  cu121:
    architectures: 5.0;6.0;7.0;7.5;8.0;8.6;9.0
    mkl: true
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
    test_requirements: [triton==3.2.0]
  cu124:
    architectures: 5.0;6.0;7.0;7.5;8.0;8.6;9.0
    mkl: true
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
    test_requirements: [triton==3.2.0]
  # For a later PyTorch than the pinned one. Add its triton to test_requirements.
  cu128:
    architectures: 7.0;7.5;8.0;8.6;9.0;10.0;12.0
    mkl: true
    requirements:
      - nvidia-cuda-nvrtc-cu12==12.8.93; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-cuda-runtime-cu12==12.8.90; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-cuda-cupti-cu12==12.8.90; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-cudnn-cu12==9.10.2.21; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-cublas-cu12==12.8.4.1; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-cufft-cu12==11.3.3.83; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-curand-cu12==10.3.9.90; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-cusolver-cu12==11.7.3.90; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-cusparse-cu12==12.5.8.93; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-cusparselt-cu12==0.7.1; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-nccl-cu12==2.27.5; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-nvtx-cu12==12.8.90; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-nvjitlink-cu12==12.8.93; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-cufile-cu12==1.13.1.3; platform_system == "Linux" and platform_machine == "x86_64"
  cu130:
    architectures: 7.5;8.0;8.6;9.0;10.0;12.0+PTX
    mkl: true
    requirements:
      - nvidia-cuda-nvrtc==13.0.88; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-cuda-runtime==13.0.96; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-cuda-cupti==13.0.85; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-cudnn-cu13==9.15.1.9; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-cublas==13.1.0.3; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-cufft==12.0.0.61; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-curand==10.4.0.35; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-cusolver==12.0.4.66; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-cusparse==12.6.3.3; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-cusparselt-cu13==0.8.0; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-nccl-cu13==2.28.9; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-nvtx==13.0.85; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-nvjitlink==13.0.88; platform_system == "Linux" and platform_machine == "x86_64"
      - nvidia-cufile==1.15.1.6; platform_system == "Linux" and platform_machine == "x86_64"
  cu124_aarch64:
    architectures: 9.0
    openblas: true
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
  cpu_pre_cxx11:
    platform: manylinux2014_x86_64
    mkl: true
  cpu_aarch64:
    openblas: true
  cpu_loongarch64:
    # cpuinfo defines this only for the processors that it knows.
    cmake_options: {CMAKE_C_FLAGS: -D_GNU_SOURCE=1}
  # No registry has these two: see docs/guides/own-toolchain.md.
  rocm61: &supplied_rocm
    pythons: &rocm_pythons [3.9, 3.10, 3.11, 3.12]
    architectures: gfx900;gfx906;gfx908;gfx90a;gfx1030;gfx1100;gfx942
    mkl: true
  rocm62: *supplied_rocm
  rocm64:
    pythons: *rocm_pythons
    architectures: gfx90a;gfx1100
    platform: manylinux_2_39_x86_64
    mkl: true
    rocm_maths: true
  # For a later PyTorch than the pinned one.
  rocm72:
    pythons: *rocm_pythons
    architectures: gfx90a;gfx1100
    platform: manylinux_2_43_x86_64
    mkl: true
    rocm_maths: true
  # These two need what no registry has: see docs/guides/own-toolchain.md.
  xpu:
    mkl: true
    requirements: [intel-sycl-rt==2025.1.0]
  macos_arm64:
    extra_pythons: *free_threaded

release: ['cp*[0-9]_cpu', 'cp*[0-9]_cu126']

build_requirements: [packaging, PyYAML, setuptools, six, typing_extensions]

test_requirements:
  # What the wheel requires.
  - filelock
  - fsspec
  - jinja2; platform_machine != "loongarch64"  # That machine's Python brings it.
  - networkx
  - sympy==1.13.1
  - typing_extensions>=4.10.0
  # What its smoke test adds.
  - ninja; platform_machine != "loongarch64"
  - numpy; platform_machine != "loongarch64"
  - setuptools

sources:
  # PyTorch 2.6.0 as Debian has it, with a package in the place of each submodule.
  default:
    debian:
      suite: trixie
      packages:
        - orig: pytorch=2.6.0+dfsg
          into: .
        - packaging: pytorch=2.6.0+dfsg
          copy:
            debian/kineto: third_party/kineto
            debian/pocketfft: third_party/pocketfft
        - orig: cpp-httplib=0.18.7
          into: third_party/cpp-httplib
        - orig: cpuinfo=0.0~git20250905.877328f
          suite: sid
          into: third_party/cpuinfo
        - orig: eigen3=3.4.0
          into: third_party/eigen
        - orig: flatbuffers=23.5.26+dfsg
          into: third_party/flatbuffers
        - orig: fmtlib=11.1.1+ds1
          suite: sid
          into: third_party/fmt
        - orig: fp16=0.0~git20200514.4dfe081
          into: third_party/FP16
        - orig: fxdiv=0.0~git20200417.b408327
          into: third_party/FXdiv
        - orig: gemmlowp=0.0~git20211220.e844ffd
          into: third_party/gemmlowp/gemmlowp
        - orig: gloo=0.0~git20231202.5354032
          into: third_party/gloo
        - orig: nlohmann-json3=3.11.3
          into: third_party/nlohmann
        - orig: onnx=1.17.0
          into: third_party/onnx
        - orig: protobuf=3.21.12
          into: third_party/protobuf
        - orig: psimd=0.0~git20200517.072586a
          into: third_party/psimd
        - orig: pthreadpool=0.0~git20240616.560c60d
          into: third_party/pthreadpool
        - orig: sleef=3.9.0
          suite: sid
          into: third_party/sleef
        - orig: xnnpack=0.0~git20241108.4ea82e5
          into: third_party/XNNPACK
        - orig: tensorpipe=0.0~git20250815.af0118d
          suite: sid
          into: third_party/tensorpipe
        - orig: libnop=0.0~git20211103.35e800d
          suite: sid
          into: third_party/tensorpipe/third_party/libnop
        - orig: libuv1=1.44.2
          suite: bookworm
          into: third_party/tensorpipe/third_party/libuv
        - orig: onednn=3.7.2+ds
          into: third_party/ideep/mkl-dnn
        # Libraries of headers alone, with the licence file that comes with each.
        - binary: libideep-dev=0.0~git20250115.9873ffc
          copy:
            usr/include: third_party/ideep/include
            usr/share/doc/libideep-dev/copyright: third_party/ideep/LICENSE
        - binary: pybind11-dev=2.13.6
          copy:
            usr/include/pybind11: third_party/pybind11/include/pybind11
            usr/share/doc/pybind11-dev/copyright: third_party/pybind11/LICENSE
        - binary: libcutlass-dev=3.4.1+ds
          component: contrib
          copy:
            usr/include: third_party/cutlass/include
            usr/share/doc/libcutlass-dev/copyright: third_party/cutlass/LICENSE.txt
        - binary: libcudnn-frontend-dev=1.8.0+ds
          component: contrib
          copy:
            usr/include: third_party/cudnn_frontend/include
            usr/share/doc/libcudnn-frontend-dev/copyright: third_party/cudnn_frontend/LICENSE.txt
        # The nvidia-nvtx wheel has no nvtx3.hpp.
        - conda: cuda-nvtx-dev=12.9.79
          copy:
            targets/x86_64-linux/include/nvtx3: third_party/NVTX/c/include/nvtx3
            info/licenses/LICENSE: third_party/NVTX/LICENSE.txt
    patches:
      - pytorch/patches/flatbuffers-version.patch
      - pytorch/patches/kineto-bundled-fmt.patch
      - pytorch/patches/no-composable-kernel.patch
      - pytorch/patches/opentelemetry-folder.patch
      - pytorch/patches/protobuf-constexpr.patch
      - pytorch/patches/sleef-loongarch.patch

  # The commit of the official 2.6.0 wheel, for `--config=upstream`.
  upstream:
    git:
      url: https://github.com/pytorch/pytorch.git
      commit: 2236df1770800ffea5697b11b0bb0d910b2e59e1
    version: 2.6.0
