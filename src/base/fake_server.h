// A server on loopback for unit tests, to play peers that are slow, broken or hard to arrange.
#pragma once

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "base/unique_fd.h"

namespace hbulk {

// The server's end of one connection.
class FakePeer {
 public:
  // Thrown by reads, to end the handler, when the client hangs up or the server stops.
  struct Gone {};

  FakePeer(UniqueFd fd, std::stop_token stop) : fd_(std::move(fd)), stop_(std::move(stop)) {}

  std::string Read(size_t size) {
    std::string bytes(size, '\0');
    for (size_t done = 0; done < size;) {
      if (!AwaitInput(fd_, stop_)) throw Gone();
      const ssize_t count = ::recv(fd_.get(), &bytes[done], size - done, 0);
      if (count <= 0) throw Gone();
      done += count;
    }
    return bytes;
  }

  std::string ReadThrough(std::string_view end) {
    std::string bytes;
    while (!bytes.ends_with(end)) bytes += Read(1);
    return bytes;
  }

  void Write(std::string_view bytes) {
    ::send(fd_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }

  // Never returns.
  void StaySilent() {
    for (;;) Read(1);
  }

  // False if asked to stop first.
  static bool AwaitInput(const UniqueFd& fd, const std::stop_token& stop) {
    for (pollfd watched{.fd = fd.get(), .events = POLLIN}; !stop.stop_requested();) {
      if (::poll(&watched, 1, 5) > 0) return true;
    }
    return false;
  }

 private:
  UniqueFd fd_;
  std::stop_token stop_;
};

// Runs `handler` for each connection, on a thread of its own, and hangs up when that returns.
class FakeServer {
 public:
  explicit FakeServer(std::function<void(FakePeer&)> handler) : handler_(std::move(handler)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof(address);
    if (::bind(listener_.get(), generic, size) != 0 || ::listen(listener_.get(), 16) != 0 ||
        ::getsockname(listener_.get(), generic, &size) != 0) {
      throw std::runtime_error("cannot listen on loopback");
    }
    address_ = "127.0.0.1:" + std::to_string(ntohs(address.sin_port));
    acceptor_ = std::jthread([this](const std::stop_token& stop) { Accept(stop); });
  }

  // "127.0.0.1:PORT"
  const std::string& address() const { return address_; }

 private:
  void Accept(const std::stop_token& stop) {
    std::vector<std::jthread> connections;
    while (FakePeer::AwaitInput(listener_, stop)) {
      connections.emplace_back([this, &stop, fd = ::accept(listener_.get(), nullptr, nullptr)] {
        FakePeer peer(UniqueFd(fd), stop);
        try {
          handler_(peer);
        } catch (const FakePeer::Gone&) {
          return;
        }
      });
    }
  }

  std::function<void(FakePeer&)> handler_;
  UniqueFd listener_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  std::string address_;
  std::jthread acceptor_;
};

}  // namespace hbulk
