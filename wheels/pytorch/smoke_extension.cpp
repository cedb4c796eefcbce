// Operators that g++ compiles against the installed wheel, as a user's extension would be.
#include <ATen/Parallel.h>
#include <ATen/TensorIterator.h>
#include <ATen/core/Tensor.h>
#include <torch/library.h>

#include <mutex>
#include <set>
#include <thread>

namespace {

class Threads {
 public:
  void add_current() {
    std::lock_guard<std::mutex> lock(mutex_);
    ids_.insert(std::this_thread::get_id());
  }
  int64_t count() const { return ids_.size(); }

 private:
  std::mutex mutex_;
  std::set<std::thread::id> ids_;
};

// By default clang 18 and g++ mangle the name of this template differently.
double first(const at::Tensor& tensor) {
  TORCH_CHECK(tensor.dim() == 1, "thrown by g++");
  TORCH_CHECK_INDEX(tensor.numel() > 0, "thrown by g++");
  return *tensor.const_data_ptr<float>();
}

bool catches_library_error(const at::Tensor& tensor) {
  try {
    tensor.const_data_ptr<float>();
  } catch (const c10::Error&) {
    return true;
  }
  return false;
}

// The parallel_for inside for_each was compiled into the wheel.
int64_t library_threads(const at::Tensor& tensor) {
  Threads threads;
  at::TensorIteratorConfig().add_const_input(tensor).build().for_each(
      [&](char**, const int64_t*, int64_t, int64_t) { threads.add_current(); }, 1);
  return threads.count();
}

// This one is compiled here, to calls of libgomp's interface.
int64_t extension_threads() {
  Threads threads;
  at::parallel_for(0, 100, 1, [&](int64_t, int64_t) { threads.add_current(); });
  return threads.count();
}

}  // namespace

TORCH_LIBRARY(smoke, library) {
  library.def("first", first);
  library.def("catches_library_error", catches_library_error);
  library.def("library_threads", library_threads);
  library.def("extension_threads", extension_threads);
}
