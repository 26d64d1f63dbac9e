#pragma once

#include <cstdint>
#include <cstdlib>
#include <string_view>
#include <utility>

#include "base/bytes.h"
#include "base/padded_view.h"

namespace hbulk {

// A growable byte string that never initialises its bytes, keeps its memory when cleared, and
// always has kPadding writable bytes past its capacity.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::string_view bytes) { Append(bytes); }
  Buffer(const Buffer& other) : Buffer(other.view()) {}
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer other) noexcept {
    swap(other);
    return *this;
  }
  ~Buffer() { std::free(data_); }

  char* data() { return data_; }
  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }
  PaddedView view() const { return data_ != nullptr ? PaddedView(data_, size_) : PaddedView(); }

  // Makes room for `count` more bytes and returns where they go; Commit(their end) adds them.
  char* Room(size_t count) {
    if (size_ + count >= capacity_) [[unlikely]] {
      Grow(size_ + count + 1);
    }
    return data_ + size_;
  }
  void Commit(const char* end) { size_ = end - data_; }

  // Adds `count` uninitialised bytes and returns them.
  char* Extend(size_t count) {
    char* start = Room(count);
    size_ += count;
    return start;
  }

  void Truncate(size_t size) { size_ = size; }
  void Clear() { size_ = 0; }

  // The bytes given to these must lie outside this buffer.
  void Append(std::string_view bytes) { bytes.copy(Extend(bytes.size()), bytes.size()); }
  void Append(PaddedView bytes) { StorePadded(Extend(bytes.size()), bytes); }
  template <typename Bytes>
  void Assign(const Bytes& bytes) {
    Clear();
    Append(bytes);
  }

  template <std::integral T>
  void AppendBig(T value) {
    StoreBig(Extend(sizeof(T)), value);
  }
  void AppendVarint(uint64_t value) { Commit(StoreVarint(Room(kMaxVarintSize), value)); }

  // Hadoop's vint and vlong: a value up to 127 is its own byte. Otherwise the first byte is
  // -112 minus the count of big-endian bytes that follow.
  void AppendHadoopVarint(uint64_t value);

  void swap(Buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  void Grow(size_t capacity);

  char* data_ = nullptr;
  size_t size_ = 0;
  size_t capacity_ = 0;
};

}  // namespace hbulk
