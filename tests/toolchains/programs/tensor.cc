#include "tensor.h"

#include <stdexcept>

template <>
const float* Tensor::const_data_ptr<float>() const {
  throw std::out_of_range("no storage");
}
