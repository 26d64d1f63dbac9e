// Writes the benchmark's input to stdout, without a header: generate SHAPE ROWS
// The same arguments always give the same bytes, and every key is distinct.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>
#include <string_view>

#include "base/strings.h"

namespace {

constexpr std::array kShapes = {"events", "sorted",    "quoted", "one-cell",
                                "wide",   "long-keys", "orders"};
constexpr std::array kCities = {"Lima",   "Oslo",    "Tokyo",  "Nairobi",
                                "Sydney", "Toronto", "Mumbai", "Berlin"};
constexpr std::array kActions = {"click", "view", "purchase", "search", "share"};
constexpr std::string_view kHotPrefix =
    "tenant-0042/eu-west/warehouse/inventory/movements/2020/06/01/partition-0007/";

// A bijection, so distinct inputs give distinct keys.
uint64_t Scramble(uint64_t value) {
  for (const uint64_t odd : {0x9E3779B97F4A7C15U, 0xD6E8FEB86659FD93U, 0xA0761D6478BD642FU}) {
    value *= odd;
    value ^= value >> 32;
  }
  return value;
}

class Generator {
 public:
  Generator(std::string_view shape, uint64_t rows) : shape_(shape), rows_(rows) {}

  bool Write() {
    for (uint64_t row = 0; row < rows_; ++row) {
      if (shape_ == "orders") {
        Order(row);
      } else {
        Key(row);
        Values();
      }
      text_[text_.size() - 1] = '\n';
      if (text_.size() < 1 << 20 && row + 1 < rows_) continue;
      if (std::fwrite(text_.data(), 1, text_.size(), stdout) != text_.size()) return false;
      text_.clear();
    }
    return std::fflush(stdout) == 0;
  }

 private:
  uint64_t Below(uint64_t bound) { return Scramble(--draws_) % bound; }

  template <typename... Args>
  void Field(fmt::format_string<const Args&...> format, const Args&... args) {
    if (quoted_) text_.push_back('"');
    fmt::format_to(fmt::appender(text_), format, args...);
    if (quoted_) text_.push_back('"');
    text_.push_back(',');
  }

  void Key(uint64_t row) {
    const uint64_t step = UINT64_MAX / rows_;
    const uint64_t id = shape_ == "sorted" ? row * step + Below(step) : Scramble(row + 1);
    if (shape_ != "long-keys") {
      Field("user{:016x}", id);
    } else if (Below(10) > 0) {
      Field("{}{:016x}", kHotPrefix, id);
    } else {
      Field("{:016x}/{}", id, kHotPrefix.substr(1));
    }
  }

  // For Phoenix: (CHAR(8), BIGINT), then INTEGER, VARCHAR, DECIMAL, TIMESTAMP and BOOLEAN.
  void Order(uint64_t row) {
    Field("202006{:02}", 1 + Below(30));
    Field("{}", static_cast<int64_t>(Scramble(row + 1)));
    Value(0);
    Value(5);
    Value(3);
    Value(4);
    Field("{}", Below(2) == 0);
  }

  void Values() {
    const int cells = shape_ == "one-cell" ? 1 : shape_ == "wide" ? 40 : 6;
    for (int cell = 0; cell < cells; ++cell) Value(cell % 6);
  }

  void Value(int kind) {
    if (kind == 0) return Field("{}", Below(100'000'000));
    if (kind == 1) return Field("{}", kCities[Below(kCities.size())]);
    if (kind == 2) return Field("{}", kActions[Below(kActions.size())]);
    const uint64_t bits = Below(UINT64_MAX);
    if (kind == 3) return Field("{}.{:02}", bits % 1000, bits / 1000 % 100);
    if (kind == 4) {
      return Field("2020-06-{:02} {:02}:{:02}:{:02}", 1 + bits / 86400 % 30, bits / 3600 % 24,
                   bits / 60 % 60, bits % 60);
    }
    Field("/catalog/item/{}?ref={:08x}", bits % 1'000'000, bits >> 32);
  }

  std::string_view shape_;
  uint64_t rows_;
  bool quoted_ = shape_ == "quoted";
  uint64_t draws_ = 0;
  fmt::memory_buffer text_;
};

}  // namespace

int main(int argc, char** argv) {
  const auto rows = argc == 3 ? hbulk::ParseInteger<uint64_t>(argv[2]) : std::nullopt;
  if (!rows || !std::ranges::contains(kShapes, std::string_view(argv[1]))) {
    std::fputs("usage: generate events|sorted|quoted|one-cell|wide|long-keys|orders ROWS\n",
               stderr);
    return 2;
  }
  return Generator(argv[1], *rows).Write() ? 0 : 1;
}
