#include "common/net/http_server.h"

#include <absl/strings/ascii.h>
#include <httplib.h>

#include <algorithm>

#include "common/errors.h"
#include "common/system/process.h"

namespace bakefarm {
namespace {

constexpr size_t kLargestRequestBytes = size_t{16} * 1024 * 1024;
// The pool grows only once none is idle, so a burst of connections beyond these could be left waiting.
constexpr size_t kHttpThreads = 32;
constexpr size_t kMostHttpThreads = 256;  // Each open connection holds one.

bool IsOwnHost(const HttpOptions& options, const std::string& header) {
  const size_t end = header.starts_with('[') ? header.find(']') : header.find(':');
  const std::string host =
      absl::AsciiStrToLower(header.substr(0, end).substr(header.starts_with('[') ? 1 : 0));
  const auto is_host = [&](const std::string& name) { return absl::AsciiStrToLower(name) == host; };
  if (IsLoopback(host) || std::ranges::any_of(options.host_names, is_host)) return true;
  return !IsLoopback(options.address.host) &&
         (IsIpAddress(host) || is_host(options.address.host) || is_host(HostName()));
}

// Following a link to a page is allowed. Only a page of this site can post JSON without asking first.
bool IsCrossSite(const httplib::Request& request) {
  if (request.method != "POST" && request.get_header_value("Sec-Fetch-Dest") == "document") return false;
  const std::string site = request.get_header_value("Sec-Fetch-Site", "none");
  const std::string origin = request.get_header_value("Origin");
  return (site != "none" && site != "same-origin") ||
         (!origin.empty() && !origin.ends_with("://" + request.get_header_value("Host"))) ||
         (request.method == "POST" &&
          !request.get_header_value("Content-Type").starts_with("application/json"));
}

HttpResponse Answer(const HttpOptions& options, const HttpServer::Handler& handler,
                    const httplib::Request& request) {
  if (!IsOwnHost(options, request.get_header_value("Host"))) {
    return {httplib::Forbidden_403, "This server does not go by that name. Add the name with --http-host.\n"};
  }
  if (IsCrossSite(request)) return {httplib::Forbidden_403, "Requests from other sites are refused.\n"};
  try {
    return handler({request.method == "POST", request.path, request.body,
                    request.get_header_value(kAuthorizationHeader)});
  } catch (const std::exception& error) {
    return {httplib::InternalServerError_500, error.what()};
  }
}

// The status has gone out by now, so only a missing end can tell the client of a failure.
bool Send(const decltype(HttpResponse::stream)& stream, httplib::DataSink& sink) {
  try {
    // An empty chunk would end the body.
    stream([&](std::string_view bytes) { return bytes.empty() || sink.write(bytes.data(), bytes.size()); });
  } catch (const std::exception&) {
    return false;
  }
  sink.done();
  return true;
}

std::unique_ptr<httplib::Server> NewServer(const TlsOptions& tls) {
  if (tls.certificate.empty()) return std::make_unique<httplib::Server>();
  auto server = std::make_unique<httplib::SSLServer>(tls.certificate.c_str(), tls.key.c_str());
  if (!server->is_valid()) {
    throw InputError("{} and {} are not a certificate and its key", tls.certificate.string(),
                     tls.key.string());
  }
  return server;
}

}  // namespace

HttpServer::HttpServer(const HttpOptions& options, const TlsOptions& tls, const Handler& handler)
    : server_(NewServer(tls)) {
  const auto serve = [options, handler](const httplib::Request& request, httplib::Response& response) {
    HttpResponse answer = Answer(options, handler, request);
    response.status = answer.status;
    if (!answer.stream) return response.set_content(std::move(answer.body), answer.type);
    response.set_chunked_content_provider(
        answer.type, [stream = std::move(answer.stream)](size_t /*offset*/, httplib::DataSink& sink) {
          return Send(stream, sink);
        });
  };
  server_->Get(".*", serve).Post(".*", serve);
  server_->set_default_headers(
      {{"Content-Security-Policy",
        "default-src 'self'; img-src 'self' blob: data:; connect-src 'self' blob: data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
       {"Cross-Origin-Resource-Policy", "same-origin"},
       {"X-Content-Type-Options", "nosniff"},
       {"Cache-Control", "no-store"}});
  server_->set_payload_max_length(kLargestRequestBytes).set_tcp_nodelay(true);
  server_->new_task_queue = [] { return new httplib::ThreadPool(kHttpThreads, kMostHttpThreads); };
  // The library's default would let two servers share a port without a word.
  server_->set_socket_options(
      [](socket_t socket) { httplib::set_socket_opt(socket, SOL_SOCKET, SO_REUSEADDR, 1); });

  Address bound = options.address;
  if (bound.port == 0) {
    bound.port = server_->bind_to_any_port(bound.host);
  } else if (!server_->bind_to_port(bound.host, bound.port)) {
    bound.port = -1;
  }
  if (bound.port < 0) {
    throw std::runtime_error("cannot listen on " + options.address.Text() + ". Is it in use?");
  }
  url_ = (tls.certificate.empty() ? "http://" : "https://") + bound.Text();
  listener_ = std::jthread([this] { server_->listen_after_bind(); });
  server_->wait_until_ready();
}

HttpServer::~HttpServer() { server_->stop(); }

}  // namespace bakefarm
