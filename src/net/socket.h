#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/unique_fd.h"
#include "conf/endpoint.h"
#include "net/patience.h"

namespace hbulk {

// A TCP connection. A frame is a big-endian u32 size and that many bytes, as both ZooKeeper and
// HBase have it. Errors do not name the server; after one, discard the socket.
class Socket {
 public:
  static Result<Socket> Connect(const Endpoint& server, const Patience& patience);

  // Sends `bytes` as they are, and starts the clock for the replies to them.
  Status Send(std::string_view bytes, const Patience& patience);
  Status Receive(std::span<char> out);
  Result<std::string> ReceiveFrame(size_t max_size);

  // False if the server hung up, or spoke unasked, while the connection was idle.
  bool IsQuiet() const;

 private:
  Socket(UniqueFd fd, const Patience& patience);

  static Result<Socket> ConnectTo(const addrinfo& address, Patience patience);
  Status Await(short events) const;

  UniqueFd fd_;
  Patience patience_;
  double start_;
};

std::string Framed(std::string_view bytes);

}  // namespace hbulk
