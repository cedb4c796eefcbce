// The shape of at::TensorBase::const_data_ptr, which clang 18 alone mangles in a new way.
#include <type_traits>

struct Tensor {
  template <typename T, std::enable_if_t<!std::is_const_v<T>, int> = 0>
  const T* const_data_ptr() const;
};
