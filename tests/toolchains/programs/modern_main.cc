#include <filesystem>
#include <iostream>

void measure_missing_file();
void use_modern_library();

int main() {
  use_modern_library();
  try {
    measure_missing_file();
  } catch (const std::filesystem::filesystem_error& error) {
    // The library and this program each have a copy of the class, but share the error category.
    std::cout << error.path1().string() << ' '
              << (error.code() == std::errc::no_such_file_or_directory) << '\n';
  }
}
