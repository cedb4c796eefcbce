#include "tests/toolchains/cc/greeting.h"

#include <stdexcept>

static_assert(__clang_major__ == 18 && _GLIBCXX_RELEASE == 13, "not the registered compiler");
static_assert(__GLIBC__ == 2 && __GLIBC_MINOR__ == 28, "not the registered sysroot");

int main() {
  if (greet("a/world.txt") != "hello, world") return 1;
  try {
    greet("a/");
  } catch (const std::invalid_argument&) {
    return 0;
  }
  return 1;
}
