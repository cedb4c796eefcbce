// Uses the parts of libstdc++ that are newer than manylinux_2_28's.
#include <charconv>
#include <condition_variable>
#include <filesystem>
#include <format>
#include <future>
#include <iostream>
#include <memory_resource>
#include <sstream>

namespace {
// Needs std::cout before main.
const bool announced = static_cast<bool>(std::cout << "early\n");
}  // namespace

void measure_missing_file() { (void)std::filesystem::file_size("missing"); }

void use_modern_library() {
  std::stringstream text;
  text << 1.5 << std::format(" {:.3f}", 2.0);
  std::cout << text.str() << '\n';

  double parsed = 0;
  const std::string_view digits = "0.25";
  std::from_chars(digits.begin(), digits.end(), parsed);
  std::pmr::monotonic_buffer_resource arena;
  std::cout << std::pmr::vector<double>(3, parsed, &arena).back() << '\n';

  std::mutex mutex;
  std::condition_variable changed;
  bool ready = false;
  auto waiter = std::async(std::launch::async, [&] {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return ready; });
    throw std::runtime_error("from a thread");
  });
  {
    std::lock_guard lock(mutex);
    ready = true;
  }
  changed.notify_one();
  try {
    waiter.get();
  } catch (const std::runtime_error& error) {
    std::cout << error.what() << '\n';
  }

  volatile float single = 0.5f;  // Its conversion is newer than manylinux_2_28's libgcc_s.
  volatile _Float16 half = static_cast<_Float16>(single);
  std::cout << static_cast<float>(half) << '\n';
}
