#pragma once

#include <filesystem>
#include <string>

// Greets a file by its stem. Throws std::invalid_argument if it has none.
std::string greet(const std::filesystem::path& file);
