#include <omp.h>

#include "config.h"
#include "half.h"
#include "saxpy.h"

namespace saxpy {
namespace {

template <typename Load>
int accumulate(const Problem& problem, Load load) {
  int threads = 1;
#pragma omp parallel if (problem.count >= SAXPY_PARALLEL_THRESHOLD)
  {
#pragma omp single nowait
    threads = omp_get_num_threads();
#pragma omp for
    for (std::size_t i = 0; i < problem.count; ++i) problem.y[i] += problem.a * load(i);
  }
  return threads;
}

}  // namespace

int run_on_cpu(const Problem& problem) {
  if (problem.x_format == Format::Float16) {
    const auto* x = static_cast<const std::uint16_t*>(problem.x);
    return accumulate(problem, [x](std::size_t i) { return half_to_float(x[i]); });
  }
  const auto* x = static_cast<const float*>(problem.x);
  return accumulate(problem, [x](std::size_t i) { return x[i]; });
}

}  // namespace saxpy
