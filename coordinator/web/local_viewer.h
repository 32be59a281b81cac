#pragma once

#include "coordinator/bake.h"
#include "coordinator/service/rpc_server.h"
#include "coordinator/web/site.h"
#include "proto/job_api.grpc.pb.h"

namespace bakefarm {

struct LocalBake {
  std::filesystem::path folder;
  LiveBake* live = nullptr;  // If this process is baking it.
};

// Serves the viewer with no farm. The bakes pose as the jobs "0", "1" and so on, so the page is the same.
class LocalViewer final : private v1::JobApi::Service {
 public:
  // Throws InputError if a folder that is not live holds no bake.
  LocalViewer(std::vector<LocalBake> bakes, const Address& address, const Token& token);

  const std::string& Url() const { return http_.Url(); }
  // The live bakes are in their folders now.
  void Finish() { finished_ = true; }

 private:
  grpc::Status ListJobs(grpc::ServerContext* context, const v1::ListJobsRequest* request,
                        v1::ListJobsResponse* list) override;
  std::shared_ptr<BakeFiles> Files(const std::string& job) const;
  LiveBake* Running(const LocalBake& bake) const { return finished_ ? nullptr : bake.live; }

  const std::vector<LocalBake> bakes_;
  std::atomic<bool> finished_ = false;
  RpcServer rpc_{{static_cast<grpc::Service*>(this)}};
  WebSite site_;
  HttpServer http_;
};

}  // namespace bakefarm
