// For the *_fuzz.cc files, which `make fuzz` runs under libFuzzer.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string>
#include <string_view>

namespace hbulk::fuzzing {

inline std::string_view Input(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

// Adds an input to the corpus that HBULK_CORPUS names, if any. Call it in LLVMFuzzerInitialize.
inline void AddSeed(std::string_view input) {
  static int count = 0;
  if (const char* corpus = std::getenv("HBULK_CORPUS")) {
    std::ofstream(fmt::format("{}/seed-{}", corpus, count++), std::ios::binary) << input;
  }
}

// Stops the fuzzer, which keeps the input.
inline void Require(bool holds, std::string_view promise) {
  if (holds) return;
  fmt::println(stderr, "broken promise: {}", promise);
  std::abort();
}

}  // namespace hbulk::fuzzing
