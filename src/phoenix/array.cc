#include "phoenix/array.h"

#include <algorithm>
#include <cstdlib>

#include "phoenix/value.h"

namespace hbulk::phoenix {
namespace {

constexpr uint8_t kArrayVersion = 1;
constexpr uint8_t kOldSingleCellVersion = 2;
constexpr uint8_t kSingleCellVersion = 3;
constexpr size_t kTrailerSize = 4 + 4 + 1;
constexpr size_t kEndSeparators = 2;

int32_t BiasOf(uint8_t version) { return version == kArrayVersion ? INT16_MAX : 0; }

void AppendEnd(size_t start, std::span<const int32_t> offsets, uint8_t version, Buffer& out) {
  const auto offsets_at = static_cast<int32_t>(out.size() - start);
  const int32_t last = offsets.back() - BiasOf(version);
  const bool wide = last < INT16_MIN || last > INT16_MAX;
  for (const int32_t offset : offsets) {
    if (wide) {
      out.AppendBig(offset);
    } else {
      out.AppendBig(static_cast<int16_t>(offset - BiasOf(version)));
    }
  }
  out.AppendBig(offsets_at);
  out.AppendBig(static_cast<int32_t>(offsets.size()) * (wide ? -1 : 1));
  out.AppendBig(version);
}

void AppendNulls(size_t count, Buffer& out) {
  if (count == 0) return;
  out.AppendBig<uint8_t>(0);
  for (; count >= 255; count -= 255) out.AppendBig<uint8_t>(1);
  if (count > 0) out.AppendBig(static_cast<uint8_t>(256 - count));
}

void AppendZero(const Type& type, Buffer& out) {
  char* const zero = out.Extend(type.width);
  std::memset(zero, type.kind == Kind::kChar ? ' ' : 0, type.width);
  if (type.is_unsigned || (!type.IsNumber() && !type.IsInstant())) return;
  zero[0] = '\x80';
  if (type.kind == Kind::kFloat) zero[type.width - 1] = 1;
}

}  // namespace

ArrayView::ArrayView(const Type& type, PaddedView value) : value_(value), width_(type.width) {
  if (width_ == 0) {
    ok_ = value.ends_with(static_cast<char>(kArrayVersion)) && ParseOffsets();
  } else {
    ok_ = value.size() % width_ == 0;
    size_ = value.size() / width_;
  }
  if (!ok_) size_ = 0;
}

ArrayView ArrayView::OfSingleCell(PaddedView value) {
  ArrayView view;
  view.value_ = value;
  view.ok_ = view.ParseOffsets() &&
             (view.version_ == kSingleCellVersion || view.version_ == kOldSingleCellVersion);
  if (!view.ok_) view.size_ = 0;
  return view;
}

bool ArrayView::ParseOffsets() {
  if (value_.size() < kTrailerSize) return false;
  const size_t trailer_at = value_.size() - kTrailerSize;
  offsets_at_ = LoadBig<uint32_t>(value_.data() + trailer_at);
  const int64_t count = LoadBig<int32_t>(value_.data() + trailer_at + 4);
  version_ = value_.back();
  wide_ = count < 0;
  size_ = std::abs(count);
  if (offsets_at_ + size_ * (wide_ ? 4 : 2) != trailer_at) return false;
  if (version_ == kArrayVersion && offsets_at_ < kEndSeparators) return false;
  for (size_t i = 0; i < size_; ++i) {
    if (Start(i) > Start(i + 1)) return false;
  }
  return true;
}

int64_t ArrayView::Offset(size_t index) const {
  const char* offsets = value_.data() + offsets_at_;
  return wide_ ? LoadBig<int32_t>(offsets + 4 * index)
               : LoadBig<int16_t>(offsets + 2 * index) + BiasOf(version_);
}

size_t ArrayView::Start(size_t index) const {
  if (index < size_) return std::abs(Offset(index));
  return offsets_at_ - (version_ == kArrayVersion ? kEndSeparators : 0);
}

PaddedView ArrayView::operator[](size_t index) const {
  if (width_ != 0) return {value_.data() + index * width_, width_};
  const size_t start = Start(index);
  const PaddedView bytes(value_.data() + start, Start(index + 1) - start);
  if (bytes.empty() || version_ == kSingleCellVersion) return bytes;
  if (version_ == kArrayVersion) return bytes.First(bytes[0] == 0 ? 0 : bytes.size() - 1);
  // The old version marked a run of NULLs inline, with bytes that a value could also have.
  if (bytes.size() != 2 || bytes[0] != 0) return bytes;
  size_t run = 1;
  while (run <= index && run < 255 && Start(index - run) == start) ++run;
  return bytes.First(static_cast<uint8_t>(bytes[1]) == 256 - run ? 0 : 2);
}

Misfit ArrayBuilder::AppendValue(const Type& type, Buffer& out) {
  if (ends_.empty()) return nullptr;
  const size_t start = out.size();
  offsets_.clear();
  size_t nulls = 0;
  size_t from = 0;
  for (const size_t end : ends_) {
    const PaddedView element = elements_.view().First(end).Skip(std::exchange(from, end));
    if (type.width != 0) {
      if (element.empty()) AppendZero(type, out);
      out.Append(element);
      continue;
    }
    if (element.starts_with('\0')) return "has an element that starts with a NUL character";
    if (!element.empty()) AppendNulls(std::exchange(nulls, 0), out);
    offsets_.push_back(static_cast<int32_t>(out.size() - start));
    if (element.empty()) {
      ++nulls;
    } else {
      out.Append(element);
      out.AppendBig<uint8_t>(0);
    }
  }
  if (type.width != 0) return nullptr;
  out.AppendBig<uint16_t>(0);
  AppendEnd(start, offsets_, kArrayVersion, out);
  return nullptr;
}

void AppendSingleCellEnd(size_t start, std::span<const int32_t> offsets, Buffer& out) {
  AppendEnd(start, offsets, kSingleCellVersion, out);
}

void InvertArray(const Type& type, bool invert_separators, size_t start, Buffer& bytes) {
  const PaddedView value = bytes.view().Skip(start);
  char* const data = bytes.data() + start;
  const ArrayView elements(type, value);
  if (!elements.ok()) return;
  for (size_t i = 0; i < elements.size(); ++i) {
    const PaddedView element = elements[i];
    if (element.empty()) continue;
    InvertBytes(data + (element.data() - data), element.size() + (invert_separators ? 1 : 0));
  }
  const size_t offsets_at = LoadBig<uint32_t>(data + value.size() - kTrailerSize);
  if (invert_separators) InvertBytes(data + offsets_at - kEndSeparators, kEndSeparators);
}

}  // namespace hbulk::phoenix
