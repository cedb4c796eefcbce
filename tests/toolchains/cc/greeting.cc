#include "tests/toolchains/cc/greeting.h"

#include <stdexcept>

std::string greet(const std::filesystem::path& file) {
  if (!file.has_stem()) throw std::invalid_argument("no stem");
  return "hello, " + file.stem().string();
}
