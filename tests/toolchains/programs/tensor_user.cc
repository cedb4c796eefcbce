#include <iostream>
#include <stdexcept>

#include "tensor.h"

int main() {
  try {
    Tensor().const_data_ptr<float>();
  } catch (const std::out_of_range& error) {
    std::cout << error.what();
  }
}
