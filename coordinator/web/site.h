#pragma once

#include "common/net/http_server.h"
#include "common/net/link.h"
#include "coordinator/web/thumbnails.h"

namespace bakefarm {

class JobService;

inline constexpr const char* kDashboardPage = "/dashboard.html";
inline constexpr const char* kViewerPage = "/viewer.html";

// The files of a job, or its draft. Throws Refusal if it has neither.
using FindFiles = std::function<std::shared_ptr<BakeFiles>(const std::string& job)>;

FindFiles FilesOfJobs(const JobService& jobs);

// The pages, and all that they ask for. docs/dashboard.md lists the paths. The pages themselves hold no
// data, so only they are served without the token.
class WebSite {
 public:
  WebSite(std::string front_page, Token token, Channel api, FindFiles find_files)
      : front_page_(std::move(front_page)),
        token_(std::move(token)),
        api_(std::move(api)),
        find_files_(std::move(find_files)) {}

  HttpResponse Serve(const HttpRequest& request);

 private:
  HttpResponse ServeData(const HttpRequest& request);
  HttpResponse ServeFile(const std::string& job, const std::string& name, bool as_thumbnail);

  std::string front_page_;
  Token token_;
  Channel api_;
  FindFiles find_files_;
  Thumbnails thumbnails_;
};

}  // namespace bakefarm
