#pragma once

#include "cli/display.h"
#include "common/net/link.h"
#include "coordinator/output/output_folder.h"
#include "proto/job_api.grpc.pb.h"

namespace bakefarm {

// A command's side of the job API. It rides out a change of coordinator. A call throws InputError if the
// farm refuses what the user asked, and Cancelled if a signal stops it.
class FarmClient {
 public:
  using Stub = v1::JobApi::Stub;

  FarmClient(std::unique_ptr<Link> link, bool quiet) : link_(std::move(link)), display_(quiet) {}

  template <typename Request, typename Response>
  Response Call(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                const Request& request) {
    Response response;
    Run([&](Stub& stub, grpc::ClientContext& context) {
      return (stub.*method)(&context, request, &response);
    });
    return response;
  }

  // Sends those of the files that the farm lacks, and lists them all in `spec`.
  void Upload(const FileMap& files, v1::JobSpec& spec);
  // Shows a job's progress until it is over, and returns it. `on_update` may be empty.
  v1::Job Watch(const std::string& id, const std::function<void(const v1::Job&)>& on_update = {});
  void Download(const std::string& id, bool allow_draft, OutputFolder& output);

  ProgressDisplay& Display() { return display_; }

 private:
  void Run(const std::function<grpc::Status(Stub&, grpc::ClientContext&)>& attempt);

  std::unique_ptr<Link> link_;
  ProgressDisplay display_;
  bool reached_ = false;
};

v1::JobName NameOfJob(const std::string& id);

// Throws why a job that is over did not succeed.
void ThrowUnlessSucceeded(const v1::Job& job);

}  // namespace bakefarm
