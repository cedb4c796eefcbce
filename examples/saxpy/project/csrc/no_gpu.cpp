#include <stdexcept>

#include "saxpy.h"

namespace saxpy {

void run_on_gpu(const Problem&) { throw std::runtime_error("saxpy was built without CUDA"); }

bool built_with_cuda() { return false; }

int gpu_count() { return 0; }

}  // namespace saxpy
