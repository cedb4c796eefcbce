#pragma once
#include <cstdint>

namespace saxpy {

float half_to_float(std::uint16_t bits);

}  // namespace saxpy
