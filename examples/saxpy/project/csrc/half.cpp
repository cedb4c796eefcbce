#include "half.h"

#include <limits>

namespace saxpy {

extern const float kHalfSteps[31];  // From generators/half_steps.cpp.

float half_to_float(std::uint16_t bits) {
  using Limits = std::numeric_limits<float>;
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  float magnitude;
  if (exponent == 31) {
    magnitude = fraction ? Limits::quiet_NaN() : Limits::infinity();
  } else {
    magnitude = kHalfSteps[exponent] * (exponent ? 1024 + fraction : fraction);
  }
  return bits >> 15 ? -magnitude : magnitude;
}

}  // namespace saxpy
