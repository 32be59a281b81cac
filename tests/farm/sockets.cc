#include "tests/farm/sockets.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

namespace bakefarm {
namespace {

sockaddr_in Loopback(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

sockaddr* Generic(sockaddr_in& address) { return reinterpret_cast<sockaddr*>(&address); }

int NewSocket() {
  const int handle = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int on = 1;
  setsockopt(handle, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  setsockopt(handle, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
  return handle;
}

}  // namespace

ReservedPort::ReservedPort() : socket_(NewSocket()) {
  sockaddr_in address = Loopback(0);
  socklen_t size = sizeof(address);
  if (bind(socket_, Generic(address), size) != 0 || getsockname(socket_, Generic(address), &size) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot reserve a port");
  }
  number_ = ntohs(address.sin_port);
}

ReservedPort::~ReservedPort() { close(socket_); }

std::string HttpGet(int port, const std::string& path) {
  const int handle = NewSocket();
  sockaddr_in server = Loopback(port);
  const std::string request = "GET " + path + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
  std::string response;
  if (connect(handle, Generic(server), sizeof(server)) == 0 &&
      send(handle, request.data(), request.size(), MSG_NOSIGNAL) > 0) {
    std::string part(4096, '\0');
    for (ssize_t size = 0; (size = read(handle, part.data(), part.size())) > 0;) {
      response.append(part, 0, size);
    }
  }
  close(handle);
  return response;
}

LossyProxy::LossyProxy(int server_port) : server_port_(server_port) {
  listen(port_.Socket(), SOMAXCONN);
  thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

void LossyProxy::LoseReplies(int count, Matcher matches) {
  const std::scoped_lock lock(mutex_);
  to_lose_ = count;
  matches_ = std::move(matches);
}

bool LossyProxy::Forward(int from, int to, bool is_reply) {
  std::string bytes(size_t{64} * 1024, '\0');
  const ssize_t size = read(from, bytes.data(), bytes.size());
  if (size <= 0) return false;
  bytes.resize(size);
  if (const std::scoped_lock lock(mutex_); is_reply && to_lose_ > 0 && matches_(bytes)) {
    --to_lose_;
    ++lost_;
    return false;
  }
  return send(to, bytes.data(), bytes.size(), MSG_NOSIGNAL) == size;
}

void LossyProxy::Run(const std::stop_token& stop) {
  constexpr int kPollMs = 20;
  // The listener, then a client and its server by turns. poll() skips those that are negative.
  std::vector<pollfd> ends = {{port_.Socket(), POLLIN}};
  while (!stop.stop_requested()) {
    poll(ends.data(), ends.size(), kPollMs);
    for (size_t i = 1; i < ends.size(); ++i) {
      const bool is_server = i % 2 == 0;
      pollfd& other = ends[is_server ? i - 1 : i + 1];
      if (ends[i].revents == 0 || ends[i].fd < 0 || Forward(ends[i].fd, other.fd, is_server)) continue;
      close(std::exchange(ends[i].fd, -1));
      close(std::exchange(other.fd, -1));
    }
    if (ends[0].revents == 0) continue;
    ends.push_back({accept4(port_.Socket(), nullptr, nullptr, SOCK_CLOEXEC), POLLIN});
    ends.push_back({NewSocket(), POLLIN});
    sockaddr_in server = Loopback(server_port_);
    // If this fails, so does the first read.
    std::ignore = connect(ends.back().fd, Generic(server), sizeof(server));
  }
  for (size_t i = 1; i < ends.size(); ++i) close(ends[i].fd);
}

}  // namespace bakefarm
