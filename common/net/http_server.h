#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "common/net/security.h"

namespace httplib {
class Server;
}

namespace bakefarm {

struct HttpRequest {
  bool is_post = false;
  std::string path;
  std::string body;
  std::string authorization;
};

struct HttpResponse {
  int status = 200;
  std::string body;
  std::string type = "text/plain; charset=utf-8";
  // If it is set, it writes the body, bit by bit, until `send` returns false. Throwing cuts the connection.
  std::function<void(const std::function<bool(std::string_view)>& send)> stream;
};

struct HttpOptions {
  Address address;
  // Names by which it may be reached, beside localhost, the machine's own and any IP address.
  std::vector<std::string> host_names;
};

// Serves GET and POST until it is destroyed. No other site's page can use it: it refuses cross-site requests,
// and any Host that it does not know, which is how such a page would pose as this one.
class HttpServer {
 public:
  using Handler = std::function<HttpResponse(const HttpRequest&)>;

  // Throws if it cannot listen.
  HttpServer(const HttpOptions& options, const TlsOptions& tls, const Handler& handler);
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer();

  const std::string& Url() const { return url_; }

 private:
  std::unique_ptr<httplib::Server> server_;
  std::string url_;
  std::jthread listener_;
};

}  // namespace bakefarm
