#include <string>

extern "C" int twice(int value) { return std::stoi(std::to_string(2 * value)); }
