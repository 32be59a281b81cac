#include "coordinator/web/local_viewer.h"

#include <absl/strings/numbers.h>

#include <nlohmann/json.hpp>

#include "coordinator/farm/refusal.h"

namespace bakefarm {
namespace {

std::vector<LocalBake> CheckedBakes(std::vector<LocalBake> bakes) {
  for (const auto& [folder, live] : bakes) {
    if (live != nullptr) continue;
    const std::vector<std::string> names = FinishedFiles(folder).Names();
    if (names.empty()) {
      throw InputError("{}: is not the output folder of a finished bake, which has a bake's {}",
                       folder.string(), kManifestFile);
    }
    for (const std::string& name : names) {
      if (!std::filesystem::is_regular_file(folder / name)) {
        throw InputError("{}: is missing. Run the bake again", (folder / name).string());
      }
    }
  }
  return bakes;
}

// A path may hold any bytes, but a message's text must be UTF-8.
std::string AsUtf8(const std::filesystem::path& path) {
  using nlohmann::json;
  return json::parse(json(path.string()).dump(-1, ' ', false, json::error_handler_t::replace));
}

}  // namespace

LocalViewer::LocalViewer(std::vector<LocalBake> bakes, const Address& address, const Token& token)
    : bakes_(CheckedBakes(std::move(bakes))),
      site_(kViewerPage, token, rpc_.InProcessChannel(),
            [this](const std::string& job) { return Files(job); }),
      http_({address}, {}, [this](const HttpRequest& request) { return site_.Serve(request); }) {}

grpc::Status LocalViewer::ListJobs(grpc::ServerContext* /*context*/, const v1::ListJobsRequest* /*request*/,
                                   v1::ListJobsResponse* list) {
  for (const LocalBake& bake : bakes_) {
    v1::Job& job = *list->add_jobs();
    job.set_id(std::to_string(list->total()));
    list->set_total(list->jobs_size());
    job.set_name(AsUtf8(bake.folder));
    job.set_state(v1::Job::SUCCEEDED);
    if (LiveBake* live = Running(bake)) {
      job.set_state(v1::Job::RUNNING);
      job.set_has_draft(live->draft.IsOpen());
      *job.mutable_progress() = live->controls.progress.Snapshot();
    }
  }
  return grpc::Status::OK;
}

std::shared_ptr<BakeFiles> LocalViewer::Files(const std::string& job) const {
  size_t index = 0;
  if (!absl::SimpleAtoi(job, &index) || index >= bakes_.size()) {
    throw Refusal(grpc::NOT_FOUND, "there is no such bake");
  }
  if (LiveBake* live = Running(bakes_[index])) return {std::shared_ptr<LiveBake>(), &live->draft};
  return std::make_shared<FinishedFiles>(bakes_[index].folder);
}

}  // namespace bakefarm
