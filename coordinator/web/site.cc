#include "coordinator/web/site.h"

#include <absl/strings/str_split.h>

#include <algorithm>

#include "coordinator/farm/refusal.h"
#include "coordinator/service/job_service.h"
#include "coordinator/service/standby.h"
#include "coordinator/web/embedded.h"
#include "coordinator/web/json_api.h"
#include "coordinator/web/zip.h"

namespace bakefarm {
namespace {

int HttpStatusOf(grpc::StatusCode code) {
  switch (code) {
    case grpc::INVALID_ARGUMENT:
      return 400;
    case grpc::UNAUTHENTICATED:
      return 401;
    case grpc::NOT_FOUND:
      return 404;
    case grpc::ALREADY_EXISTS:
    case grpc::FAILED_PRECONDITION:
      return 409;
    case grpc::RESOURCE_EXHAUSTED:
      return 429;
    case grpc::UNIMPLEMENTED:
      return 501;
    case grpc::UNAVAILABLE:
      return 503;
    default:
      return 500;
  }
}

const char* MediaTypeOf(std::string_view name) {
  if (name.ends_with(".json")) return "application/json";
  return name.ends_with(".png") ? "image/png" : "application/octet-stream";
}

}  // namespace

FindFiles FilesOfJobs(const JobService& jobs) {
  return [&jobs](const std::string& job) {
    const std::shared_ptr<JobBoard> board = jobs.Board();
    if (!board) throw Refusal(StandingBy().error_code(), "{}", StandingBy().error_message());
    return board->Files(job, true);
  };
}

HttpResponse WebSite::Serve(const HttpRequest& request) {
  for (const EmbeddedFile& file : EmbeddedFiles()) {
    if (file.path == (request.path == "/" ? front_page_ : request.path)) {
      return {200, std::string(file.bytes), std::string(file.type)};
    }
  }
  try {
    return ServeData(request);
  } catch (const Refusal& refusal) {
    return {HttpStatusOf(refusal.Code()), fmt::format("{}\n", refusal.what())};
  }
}

HttpResponse WebSite::ServeData(const HttpRequest& request) {
  const std::vector<std::string> parts = absl::StrSplit(request.path, '/', absl::SkipEmpty());
  const bool is_call = request.is_post && parts.size() == 2 && parts[0] == "api";
  const bool of_job = !request.is_post && parts.size() > 2 && parts[0] == "jobs";
  const bool is_archive = of_job && parts.size() == 3 && parts[2] == "output.zip";
  const bool is_file = of_job && parts.size() == 4 && (parts[2] == "files" || parts[2] == "thumbnails");
  if (!is_call && !is_archive && !is_file) return {404, "Not found.\n"};
  if (!token_.Admits(request.authorization)) {
    throw Refusal(grpc::UNAUTHENTICATED, "the client token is missing or wrong");
  }

  if (is_call) return {200, CallWithJson(api_, parts[1], request.body), "application/json"};
  if (is_file) return ServeFile(parts[1], parts[3], parts[2] == "thumbnails");
  const std::shared_ptr<BakeFiles> files = find_files_(parts[1]);
  if (files->Names().empty()) throw Refusal(grpc::NOT_FOUND, "the job has no files");
  return {.type = "application/zip",
          .stream = [files](const BakeFiles::Take& send) { WriteZip(*files, send); }};
}

HttpResponse WebSite::ServeFile(const std::string& job, const std::string& name, bool as_thumbnail) {
  const std::shared_ptr<BakeFiles> files = find_files_(job);
  if (std::ranges::count(files->Names(), name) == 0 || (as_thumbnail && !name.ends_with(".exr"))) {
    throw Refusal(grpc::NOT_FOUND, "the job has no such file");
  }
  if (as_thumbnail) return {200, thumbnails_.Get(job + files->Stamp(), *files, name), "image/png"};
  return {.type = MediaTypeOf(name),
          .stream = [files, name](const BakeFiles::Take& send) { files->Read(name, send); }};
}

}  // namespace bakefarm
