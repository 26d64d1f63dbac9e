#include "base/buffer.h"

#include <algorithm>
#include <bit>
#include <new>

namespace hbulk {

void Buffer::Grow(size_t capacity) {
  capacity = std::max(capacity, capacity_ * 2);
  // Large blocks are remapped rather than copied, and pages stay untouched until written.
  void* grown = std::realloc(data_, capacity + kPadding);
  if (grown == nullptr) throw std::bad_alloc();
  data_ = static_cast<char*>(grown);
  capacity_ = capacity;
}

void Buffer::AppendHadoopVarint(uint64_t value) {
  if (value <= 127) {
    AppendBig(static_cast<uint8_t>(value));
    return;
  }
  const int size = (std::bit_width(value) + 7) / 8;
  AppendBig(static_cast<int8_t>(-112 - size));
  for (int i = size - 1; i >= 0; --i) AppendBig(static_cast<uint8_t>(value >> (8 * i)));
}

}  // namespace hbulk
