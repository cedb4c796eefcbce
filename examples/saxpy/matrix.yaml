# yaml-language-server: $schema=../../rules/matrix.schema.json
# The example's wheels: a row for each toolchain. docs/reference/matrix.md explains each key.
format: 1

pythons: [3.12]

variants:
  cpu:
    pythons: [3.10, 3.12, 3.13t, 3.14, 3.14t]
  cpu_gcc:
    compiler: gcc
  cpu_pre_cxx11:
    platform: manylinux2014_x86_64
  cpu_aarch64:
    extra_pythons: [3.14, 3.14t]
  cpu_pre_cxx11_aarch64:
    platform: manylinux2014_aarch64
  cpu_loongarch64:
    pythons: [3.12, 3.13]
  cu118:
    architectures: 3.7;8.6
    requirements: [nvidia-cuda-runtime-cu11==11.8.89]
  cu121:
    architectures: 8.6;9.0
    requirements: [nvidia-cuda-runtime-cu12==12.1.105]
  cu124: &cu124
    architectures: 8.6;9.0
    requirements: [nvidia-cuda-runtime-cu12==12.4.127]
  cu124_aarch64: *cu124
  cu126:
    pythons: [3.10, 3.12, 3.13t]
    cuda: 12.6
    architectures: 8.6;9.0+PTX
    requirements: &cu126_runtime
      - nvidia-cuda-runtime-cu12==12.6.77; platform_system == "Linux" and platform_machine == "x86_64"
  cu126_gcc:
    architectures: 8.6
    compiler: gcc
    requirements: *cu126_runtime
  cu128:
    architectures: 8.6;12.0+PTX
    requirements: [nvidia-cuda-runtime-cu12==12.8.90]
  cu130:
    architectures: 7.5;10.0;12.0+PTX
    requirements: [nvidia-cuda-runtime==13.0.96]
  # The rules have none of these four, nor Python 3.14, so `lock` puts them beside this file.
  cu129: &cu129
    extra_pythons: [3.14t]
    architectures: 9.0;10.0f;10.3a;12.1a
    requirements: [nvidia-cuda-runtime-cu12==12.9.79]
  cu129_aarch64: *cu129
  cu135: &cu135
    extra_pythons: [3.14]
    architectures: 10.0f;10.3a;11.0a;12.1a
    requirements: ['cuda-toolkit[cudart]==13.5.1']
  cu135_aarch64: *cu135
  rocm61:
    architectures: gfx90a;gfx942
  rocm62:
    architectures: gfx90a;gfx942
  rocm64:
    architectures: gfx90a;gfx942
    platform: manylinux_2_39_x86_64
  rocm64_blas:
    architectures: gfx90a;gfx1100
    platform: manylinux_2_39_x86_64
    rocm_maths: true
    cmake_options: {SAXPY_USE_ROCBLAS: ON}
  rocm72:
    architectures: gfx90a;gfx950;gfx1201
    platform: manylinux_2_39_x86_64
  rocm72_blas:
    architectures: gfx942;gfx1100
    platform: manylinux_2_39_x86_64
    rocm_maths: true
    cmake_options: {SAXPY_USE_ROCBLAS: ON}
  xpu:
    requirements: [intel-sycl-rt==2025.1.0]
  macos_arm64:
    pythons: [3.12, 3.13t]

sources:
  default:
    local: project
