// Functions that cut and join. They count characters in a STRING, and bytes in a BINARY.
#include <unicode/casemap.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "expr/characters.h"
#include "expr/overload.h"

namespace hbulk::expr {
namespace {

using enum Type;

template <Type kType>
int64_t Length(PaddedView text) {
  return kType == kBinary || AllAscii(text) ? text.size() : CountCharacters(text);
}

template <Type kType>
PaddedView First(PaddedView text, int64_t count) {
  const size_t wanted = std::max<int64_t>(count, 0);
  return kType == kBinary ? text.First(wanted) : FirstCharacters(text, wanted);
}

template <Type kType>
PaddedView Substring(PaddedView text, int64_t position, int64_t count) {
  const int64_t start = position > 0   ? position - 1
                        : position < 0 ? Length<kType>(text) + position
                                       : 0;
  if (start > 0) text = text.Skip(First<kType>(text, start).size());
  return First<kType>(text, count + std::min<int64_t>(start, 0));
}

template <Type kType>
PaddedView Rest(PaddedView text, int64_t position) {
  return Substring<kType>(text, position, std::numeric_limits<int32_t>::max());
}

template <Type kType>
Maybe<PaddedView> Reverse(Arena& arena, PaddedView text) {
  char* out = arena.Allocate(text.size());
  if (out == nullptr) return kTooLarge;
  if (kType == kBinary || AllAscii(text)) {
    std::ranges::reverse_copy(text, out);
  } else {
    for (PaddedView rest = text; !rest.empty();) {
      const size_t size = CharacterSize(rest);
      rest.copy(out + rest.size() - size, size);
      rest = rest.Skip(size);
    }
  }
  return PaddedView(out, text.size());
}

enum class Side : uint8_t { kLeft, kRight, kBoth };

template <Type kType, Side kSide>
Maybe<PaddedView> Pad(Arena& arena, PaddedView text, int64_t length, PaddedView pad) {
  if (kType == kBinary && length < 0) return NoValue{"a BINARY cannot be padded to {1} bytes"};
  const int64_t missing = length - Length<kType>(text);
  if (missing <= 0 || pad.empty()) return First<kType>(text, length);
  const int64_t each = Length<kType>(pad);
  const PaddedView part = First<kType>(pad, missing % each);
  const size_t size = text.size() + missing / each * pad.size() + part.size();
  char* const start = arena.Allocate(size);
  if (start == nullptr) return kTooLarge;

  char* out = kSide == Side::kRight ? StorePadded(start, text) : start;
  if (pad.size() == 1) {
    out = std::fill_n(out, missing, pad[0]);
  } else {
    for (int64_t i = 0; i < missing / each; ++i) out = StorePadded(out, pad);
    out = StorePadded(out, part);
  }
  if (kSide == Side::kLeft) StorePadded(out, text);
  return PaddedView(start, size);
}

template <Type kType, Side kSide>
Maybe<PaddedView> PadWithBlanks(Arena& arena, PaddedView text, int64_t length) {
  static constexpr char kBlank[1 + kPadding] = {kType == kBinary ? '\0' : ' '};
  return Pad<kType, kSide>(arena, text, length, {kBlank, 1});
}

template <Side kSide>
PaddedView TrimSpaces(PaddedView text) {
  while (kSide != Side::kRight && text.starts_with(' ')) text.remove_prefix(1);
  while (kSide != Side::kLeft && text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

// The size of the text before the first delimiter. Unlike find, memmem takes linear time.
size_t SizeOfPart(PaddedView text, PaddedView delimiter) {
  if (delimiter.empty()) return text.size();
  const void* found = memmem(text.data(), text.size(), delimiter.data(), delimiter.size());
  return found != nullptr ? static_cast<const char*>(found) - text.data() : text.size();
}

Maybe<PaddedView> SplitPart(PaddedView text, PaddedView delimiter, int64_t index) {
  if (index == 0) return NoValue{"split_part counts from 1, or back from -1, so has no part 0"};
  const auto skip_part = [&](PaddedView& rest) {
    const size_t size = SizeOfPart(rest, delimiter);
    if (size == rest.size()) return false;
    rest = rest.Skip(size + delimiter.size());
    return true;
  };
  if (index < 0) {
    // Delimiters may overlap, so they are found from the left even here.
    index += 2;
    for (PaddedView rest = text; skip_part(rest);) ++index;
    if (index < 1) return PaddedView();
  }
  for (; index > 1; --index) {
    if (!skip_part(text)) return PaddedView();
  }
  return text.First(SizeOfPart(text, delimiter));
}

template <char (*kAscii)(char), auto kUnicode>
Maybe<PaddedView> ChangeCase(Arena& arena, PaddedView text) {
  if (AllAscii(text)) {
    char* out = arena.Allocate(text.size());
    if (out == nullptr) return kTooLarge;
    std::ranges::transform(text, out, [](char byte) { return kAscii(byte); });
    return PaddedView(out, text.size());
  }
  constexpr size_t kMostGrowth = 3;
  const size_t room = text.size() * kMostGrowth;
  char* out = std::in_range<int32_t>(room) ? arena.Allocate(room) : nullptr;
  if (out == nullptr) return kTooLarge;
  UErrorCode error = U_ZERO_ERROR;
  const int32_t size = kUnicode(text, out, static_cast<int32_t>(room), error);
  if (U_FAILURE(error) != 0) return NoValue{"the case of {0} cannot be changed"};
  return PaddedView(out, size);
}

int32_t LowerUnicode(PaddedView text, char* out, int32_t room, UErrorCode& error) {
  return icu::CaseMap::utf8ToLower("", 0, text.data(), static_cast<int32_t>(text.size()), out, room,
                                   nullptr, error);
}

int32_t UpperUnicode(PaddedView text, char* out, int32_t room, UErrorCode& error) {
  return icu::CaseMap::utf8ToUpper("", 0, text.data(), static_cast<int32_t>(text.size()), out, room,
                                   nullptr, error);
}

template <Type kType>
std::vector<Overload> OverloadsFor() {
  using enum Side;
  constexpr Order kPadOrder = kType == kBinary ? Order::kFailuresFirst : Order::kLeftFirst;
  const auto padding = [](std::string_view name, std::vector<Type> parameters, Kernel kernel) {
    Overload overload{name, std::move(parameters), kType, kernel};
    overload.most = kMaxMadeSize;
    return overload;
  };
  return {
      {"length", {kType}, kInt, Map<Length<kType>>},
      {"substr", {kType, kInt}, kType, Map<Rest<kType>>},
      {"substr", {kType, kInt, kInt}, kType, Map<Substring<kType>>},
      {"substring", {kType, kInt}, kType, Map<Rest<kType>>},
      {"substring", {kType, kInt, kInt}, kType, Map<Substring<kType>>},
      {"reverse", {kType}, kType, Map<Reverse<kType>>},
      padding("lpad", {kType, kInt}, Map<PadWithBlanks<kType, kLeft>, kPadOrder>),
      padding("rpad", {kType, kInt}, Map<PadWithBlanks<kType, kRight>, kPadOrder>),
      padding("lpad", {kType, kInt, kString}, Map<Pad<kType, kLeft>, kPadOrder>),
      padding("rpad", {kType, kInt, kString}, Map<Pad<kType, kRight>, kPadOrder>),
  };
}

}  // namespace

std::vector<Overload> StringOverloads() {
  std::vector<Overload> all = {
      {"split_part", {kString, kString, kInt}, kString, Map<SplitPart>},
      {"lower", {kString}, kString, Map<ChangeCase<LowerAscii, LowerUnicode>>},
      {"upper", {kString}, kString, Map<ChangeCase<UpperAscii, UpperUnicode>>},
      {"trim", {kString}, kString, Map<TrimSpaces<Side::kBoth>>},
      {"ltrim", {kString}, kString, Map<TrimSpaces<Side::kLeft>>},
      {"rtrim", {kString}, kString, Map<TrimSpaces<Side::kRight>>},
  };
  all.append_range(OverloadsFor<kString>());
  all.append_range(OverloadsFor<kBinary>());
  return all;
}

void Concat(const Call& call) {
  call.MergeStates(Order::kFailuresFirst);
  for (size_t row = 0, rows = call.rows(); row < rows; ++row) {
    if (call.out.states[row] != State::kValue) continue;
    size_t size = 0;
    for (const Register* part : call.arguments) size += part->bytes[row].size();
    char* out = call.arena.Allocate(size);
    if (out == nullptr) {
      call.Fail(row, kTooLarge.format);
      continue;
    }
    call.out.bytes[row] = {out, size};
    for (const Register* part : call.arguments) out = StorePadded(out, part->bytes[row]);
  }
}

}  // namespace hbulk::expr
