#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace bakefarm {

// A loopback port that the system gives to nobody else, so that a server can stop and start on it.
class ReservedPort {
 public:
  ReservedPort();
  ReservedPort(const ReservedPort&) = delete;
  ReservedPort& operator=(const ReservedPort&) = delete;
  ~ReservedPort();

  int Socket() const { return socket_; }
  int Number() const { return number_; }
  std::string Text() const { return "127.0.0.1:" + std::to_string(number_); }

 private:
  int socket_;
  int number_ = 0;
};

// The whole response of a server on loopback, from its status line on.
std::string HttpGet(int port, const std::string& path);

// Passes TCP to a loopback port, and loses replies to order.
class LossyProxy {
 public:
  using Matcher = std::function<bool(std::string_view)>;

  explicit LossyProxy(int server_port);

  std::string Text() const { return port_.Text(); }
  // The next `count` times that the server sends bytes that match, they are dropped with their connection.
  void LoseReplies(int count, Matcher matches);
  int RepliesLost() const { return lost_; }

 private:
  void Run(const std::stop_token& stop);
  // Returns whether the connection lives on.
  bool Forward(int from, int to, bool is_reply);

  ReservedPort port_;
  int server_port_;
  std::mutex mutex_;
  Matcher matches_;
  int to_lose_ = 0;
  std::atomic<int> lost_ = 0;
  std::jthread thread_;
};

}  // namespace bakefarm
