// A connection opens with a preamble and a framed Hello, to which the server says nothing. A call
// and its reply are one frame each: a header, then a message, both after their varint sizes. We
// name no cell codec, so cells travel inside the messages.
#include "cluster/rpc_connection.h"

#include <algorithm>

#include "base/buffer.h"
#include "base/byte_reader.h"
#include "cluster/java_exception.h"
#include "cluster/rpc.pb.h"
#include "conf/environment.h"

namespace hbulk {
namespace {

// The magic, version 0, and 80 for simple authentication.
constexpr std::string_view kPreamble("HBas\0\x50", 6);
constexpr size_t kMaxReplySize = 256 * kMiB;

std::string Hello(std::string_view service) {
  wire::Hello hello;
  hello.mutable_user()->set_name(UserName());
  hello.set_service(service);
  // Servers treat a client of no stated version as an ancient one.
  auto& version = *hello.mutable_version();
  version.set_text("2.6.0-hbulk");
  version.set_major_number(2);
  version.set_minor_number(6);
  version.set_url("");
  version.set_revision("");
  version.set_builder("");
  version.set_date("");
  version.set_checksum("");
  return hello.SerializeAsString();
}

void AppendDelimited(Buffer& out, const Message& message) {
  const std::string bytes = message.SerializeAsString();
  out.AppendVarint(bytes.size());
  out.Append(bytes);
}

Status ParseDelimited(ByteReader& in, Message& message) {
  const std::string_view bytes = in.Bytes(in.Varint());
  if (in.ok() && message.ParseFromString(bytes)) return {};
  return Fail(ErrorCode::kCorrupt, "the reply is not HBase's");
}

}  // namespace

Result<RpcConnection> RpcConnection::Open(const Endpoint& server, std::string_view service,
                                          const Patience& patience) {
  Socket socket = TRY(Socket::Connect(server, patience));
  TRY(socket.Send(std::string(kPreamble) + Framed(Hello(service)), patience));
  return RpcConnection(std::move(socket));
}

Status RpcConnection::Call(std::string_view method, const Message& request, Message& reply,
                           const Patience& patience) {
  wire::CallHeader header;
  header.set_id(++calls_);
  header.set_method(method);
  header.set_has_message(true);
  // Lets the server drop a call that we have given up on. It reads this as a signed number.
  header.set_timeout_millis(static_cast<uint32_t>(std::min(patience.reply_seconds * 1000, 2e9)));
  Buffer call;
  AppendDelimited(call, header);
  AppendDelimited(call, request);

  unanswered_ = true;
  TRY(socket_.Send(Framed(call.view()), patience));
  const std::string frame = TRY(socket_.ReceiveFrame(kMaxReplySize));
  ByteReader in(frame);
  wire::ReplyHeader answer;
  TRY(ParseDelimited(in, answer));
  // A complaint about the connection itself comes under another id.
  const bool ours = answer.id() == calls_;
  if (answer.has_exception()) {
    unanswered_ = !ours;
    return FailWithJavaException(answer.exception().java_class(), answer.exception().trace());
  }
  if (!ours) return Fail(ErrorCode::kCorrupt, "the reply is to another call");
  TRY(ParseDelimited(in, reply));
  unanswered_ = false;
  return {};
}

}  // namespace hbulk
