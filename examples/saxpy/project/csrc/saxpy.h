#pragma once
#include <cstddef>

#include "formats.h"

namespace saxpy {

// y += a * x, over `count` elements in the host's memory.
struct Problem {
  float a;
  const void* x;
  Format x_format;
  float* y;
  std::size_t count;
};

// Returns the number of threads that took part.
int run_on_cpu(const Problem& problem);

// Throws std::runtime_error when CUDA fails.
void run_on_gpu(const Problem& problem);

bool built_with_cuda();
int gpu_count();

}  // namespace saxpy
