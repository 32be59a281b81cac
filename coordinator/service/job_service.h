#pragma once

#include "coordinator/farm/job_board.h"
#include "proto/job_api.grpc.pb.h"

namespace bakefarm {

// The public API, over the board of the current term.
class JobService final : public v1::JobApi::Service {
 public:
  explicit JobService(Scheduler& scheduler) : scheduler_(scheduler) {}

  // Null while this coordinator stands by.
  void SetBoard(std::shared_ptr<JobBoard> board) { board_ = std::move(board); }
  std::shared_ptr<JobBoard> Board() const { return board_; }
  void SetRedisUp(bool up) { redis_up_ = up; }

 private:
  using Context = grpc::ServerContext;
  using Empty = google::protobuf::Empty;
  using Status = grpc::Status;

  Status FindMissingBlobs(Context* context, const v1::BlobList* blobs, v1::BlobList* missing) override;
  Status UploadBlob(Context* context, grpc::ServerReader<v1::UploadChunk>* chunks,
                    v1::BlobName* stored) override;
  Status SubmitJob(Context* context, const v1::SubmitJobRequest* request, v1::Job* job) override;
  Status GetJob(Context* context, const v1::JobName* name, v1::Job* job) override;
  Status WatchJob(Context* context, const v1::JobName* name, grpc::ServerWriter<v1::Job>* updates) override;
  Status ListJobs(Context* context, const v1::ListJobsRequest* request, v1::ListJobsResponse* list) override;
  Status PauseJob(Context* context, const v1::JobName* name, v1::Job* job) override;
  Status ResumeJob(Context* context, const v1::JobName* name, v1::Job* job) override;
  Status CancelJob(Context* context, const v1::JobName* name, v1::Job* job) override;
  Status SetJobPriority(Context* context, const v1::SetJobPriorityRequest* request, v1::Job* job) override;
  Status DeleteJob(Context* context, const v1::JobName* name, Empty* nothing) override;
  Status DownloadJob(Context* context, const v1::DownloadJobRequest* request,
                     grpc::ServerWriter<v1::FileChunk>* chunks) override;
  Status GetFarm(Context* context, const Empty* nothing, v1::Farm* farm) override;
  Status ListWorkers(Context* context, const v1::ListWorkersRequest* request,
                     v1::ListWorkersResponse* list) override;
  Status DrainWorker(Context* context, const v1::DrainWorkerRequest* request,
                     v1::ListWorkersResponse* drained) override;

  // Runs a call if this coordinator leads, and turns what it throws into a status.
  Status AsLeader(const std::function<void(JobBoard&)>& call) const;

  Scheduler& scheduler_;
  std::atomic<std::shared_ptr<JobBoard>> board_;
  std::atomic<bool> redis_up_ = true;
};

}  // namespace bakefarm
