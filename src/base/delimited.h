// A message as Hadoop and HBase frame it: magic | varint size | protobuf message.
#pragma once

#include <string>
#include <string_view>

#include "base/buffer.h"
#include "base/byte_reader.h"

namespace hbulk {

template <typename Message>
std::string Delimited(std::string_view magic, const Message& message) {
  Buffer out(magic);
  out.AppendVarint(message.ByteSizeLong());
  out.Append(message.SerializeAsString());
  return std::string(out.view());
}

// Ignores what follows the message.
template <typename Message>
bool ParseDelimited(std::string_view bytes, std::string_view magic, Message& message) {
  ByteReader in(bytes);
  if (in.Bytes(magic.size()) != magic) return false;
  const std::string_view body = in.Bytes(in.Varint());
  return in.ok() && message.ParseFromString(body);
}

}  // namespace hbulk
