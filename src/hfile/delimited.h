// The trailer and the file info are each: magic | varint size | protobuf message.
#pragma once

#include <google/protobuf/message_lite.h>

#include <string>
#include <string_view>

#include "base/buffer.h"
#include "base/byte_reader.h"

namespace hbulk::hfile {

inline std::string Delimited(std::string_view magic, const google::protobuf::MessageLite& message) {
  Buffer out(magic);
  out.AppendVarint(message.ByteSizeLong());
  out.Append(message.SerializeAsString());
  return std::string(out.view());
}

// Ignores what follows the message.
inline bool ParseDelimited(std::string_view bytes, std::string_view magic,
                           google::protobuf::MessageLite& message) {
  ByteReader in(bytes);
  if (in.Bytes(magic.size()) != magic) return false;
  const std::string_view body = in.Bytes(in.Varint());
  return in.ok() && message.ParseFromString(body);
}

}  // namespace hbulk::hfile
