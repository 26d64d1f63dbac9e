// Shared by the unit tests.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <stdexcept>
#include <string>

#include "base/status.h"
#include "base/strings.h"

namespace hbulk {

// The value of `result`; an error fails the test.
template <typename T>
T Must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

// The message and advice of an error, or "no error".
template <typename T>
std::string ErrorText(const Result<T>& result) {
  return result ? "no error" : result.error().message + "\n" + result.error().advice;
}

class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  // Both bounds are included.
  size_t Between(size_t low, size_t high) { return low + engine_() % (high - low + 1); }
  bool OneIn(size_t count) { return engine_() % count == 0; }
  uint64_t Bits() { return engine_(); }

  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Between(0, choices.size() - 1)];
  }

  // An empty alphabet means all bytes.
  std::string Bytes(size_t size, std::string_view alphabet = {}) {
    std::string bytes(size, '\0');
    for (char& byte : bytes) {
      byte = alphabet.empty() ? static_cast<char>(Bits()) : alphabet[Bits() % alphabet.size()];
    }
    return bytes;
  }

 private:
  std::mt19937_64 engine_;
};

// Checks `property(Random&)` for `count` seeds, from HBULK_SEED or 1. A failure prints its seed.
template <typename Property>
void ForEachSeed(uint64_t count, Property property) {
  const char* chosen = std::getenv("HBULK_SEED");
  const uint64_t first = chosen != nullptr ? ParseInteger<uint64_t>(chosen).value() : 1;
  for (uint64_t seed = first; seed < first + count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("HBULK_SEED={}", seed));
    Random random(seed);
    EXPECT_NO_THROW(property(random));
  }
}

// A folder that lasts as long as this object.
class TempDir {
 public:
  TempDir() { std::filesystem::create_directory(path_); }
  TempDir(const TempDir&) = delete;
  ~TempDir() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::string path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ / name; }

  // Returns the file's path.
  std::string Write(std::string_view name, std::string_view content) const {
    std::filesystem::create_directories((path_ / name).parent_path());
    std::ofstream(path_ / name, std::ios::binary) << content;
    return path_ / name;
  }

  std::string Read(std::string_view name) const {
    std::ostringstream content;
    content << std::ifstream(path_ / name, std::ios::binary).rdbuf();
    return content.str();
  }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() / ("hbulk-" + RandomId());
};

}  // namespace hbulk
