#include <cuda_fp16.h>
#include <cuda_runtime.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "saxpy.h"

namespace saxpy {
namespace {

constexpr unsigned kBlockSize = 256;

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(std::string("CUDA failed: ") + cudaGetErrorString(status));
  }
}

struct FreeOnGpu {
  void operator()(void* memory) const { cudaFree(memory); }
};

template <typename T>
std::unique_ptr<T, FreeOnGpu> copy_to_gpu(const T* values, std::size_t count) {
  T* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)));
  std::unique_ptr<T, FreeOnGpu> copy(memory);
  check(cudaMemcpy(memory, values, count * sizeof(T), cudaMemcpyHostToDevice));
  return copy;
}

template <typename T>
__global__ void saxpy_kernel(float a, const T* x, float* y, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) y[i] += a * static_cast<float>(x[i]);
}

template <typename T>
void launch(const Problem& problem) {
  const std::size_t count = problem.count;
  const auto x = copy_to_gpu(static_cast<const T*>(problem.x), count);
  const auto y = copy_to_gpu(problem.y, count);
  const unsigned blocks = (count + kBlockSize - 1) / kBlockSize;
  saxpy_kernel<<<blocks, kBlockSize>>>(problem.a, x.get(), y.get(), count);
  check(cudaGetLastError());
  check(cudaMemcpy(problem.y, y.get(), count * sizeof(float), cudaMemcpyDeviceToHost));
}

}  // namespace

void run_on_gpu(const Problem& problem) {
  if (problem.count == 0) return;
  if (problem.x_format == Format::Float16) {
    launch<__half>(problem);
  } else {
    launch<float>(problem);
  }
}

bool built_with_cuda() { return true; }

int gpu_count() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

}  // namespace saxpy
