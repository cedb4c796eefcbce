// Writes a table of the distance between neighbouring float16 values, for each exponent.
#include <algorithm>
#include <cmath>
#include <fstream>
#include <iostream>

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: half_steps OUTPUT\n";
    return 2;
  }
  std::ofstream output(argv[1]);
  output << "namespace saxpy {\nextern const float kHalfSteps[31] = {\n" << std::hexfloat;
  for (int exponent = 0; exponent < 31; ++exponent) {
    output << "  " << std::ldexp(1.0, std::max(exponent, 1) - 25) << "f,\n";
  }
  output << "};\n}  // namespace saxpy\n";
  output.close();
  return output ? 0 : 1;
}
