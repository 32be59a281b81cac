#include "coordinator/service/job_service.h"

#include <absl/strings/ascii.h>

#include "common/version.h"
#include "coordinator/farm/job_record.h"
#include "coordinator/farm/refusal.h"
#include "coordinator/service/standby.h"

namespace bakefarm {

using grpc::Status;

Status JobService::AsLeader(const std::function<void(JobBoard&)>& call) const {
  const std::shared_ptr<JobBoard> board = Board();
  const auto leads = [&] { return board && board == Board() && board->GetTerm().IsCurrent(); };
  if (!leads()) return StandingBy();
  Status status;
  try {
    call(*board);
  } catch (const Refusal& refusal) {
    status = {refusal.Code(), refusal.what()};
  } catch (const InputError& error) {
    status = {grpc::INVALID_ARGUMENT, error.what()};
  } catch (const std::exception& error) {
    status = IsDiskFull(error) ? Status(grpc::RESOURCE_EXHAUSTED, "the farm's disk is full")
                               : Status(grpc::INTERNAL, error.what());
  }
  // What it found or failed to find means nothing if the folder was taken from it meanwhile.
  return leads() ? status : StandingBy();
}

Status JobService::FindMissingBlobs(Context* /*context*/, const v1::BlobList* blobs, v1::BlobList* missing) {
  return AsLeader([&](JobBoard& board) {
    for (const v1::BlobName& blob : blobs->blobs()) {
      if (board.Uploads().Refresh(blob.sha256())) continue;
      board.Uploads().CheckRoomFor(blob);
      *missing->add_blobs() = blob;
    }
  });
}

Status JobService::UploadBlob(Context* /*context*/, grpc::ServerReader<v1::UploadChunk>* chunks,
                              v1::BlobName* stored) {
  return AsLeader([&](JobBoard& board) {
    v1::UploadChunk chunk;
    chunks->Read(&chunk);
    *stored = chunk.blob();
    bool first = true;
    board.Uploads().Receive(*stored, [&]() -> std::optional<std::string> {
      if (!std::exchange(first, false) && !chunks->Read(&chunk)) return std::nullopt;
      return std::move(*chunk.mutable_data());
    });
  });
}

Status JobService::SubmitJob(Context* /*context*/, const v1::SubmitJobRequest* request, v1::Job* job) {
  return AsLeader([&](JobBoard& board) { *job = board.Submit(*request); });
}

Status JobService::GetJob(Context* /*context*/, const v1::JobName* name, v1::Job* job) {
  return AsLeader([&](JobBoard& board) { *job = board.Get(name->id(), true); });
}

Status JobService::WatchJob(Context* context, const v1::JobName* name, grpc::ServerWriter<v1::Job>* updates) {
  constexpr Duration kInterval = std::chrono::milliseconds(250);
  constexpr double kSecondsToMissWorkers = 2;
  v1::Job job;
  while (!IsOver(job) && !context->IsCancelled()) {
    const v1::Job last = job;
    if (Status status =
            AsLeader([&](JobBoard& board) { job = board.Await(name->id(), job.state(), kInterval); });
        !status.ok()) {
      return status;
    }
    if (job.state() == v1::Job::RUNNING && Total(job.progress()).seconds() > kSecondsToMissWorkers &&
        scheduler_.Counts().threads == 0) {
      job.set_message("Waiting for a worker.");
    }
    if (job.SerializeAsString() != last.SerializeAsString()) updates->Write(job);
  }
  return Status::OK;
}

Status JobService::ListJobs(Context* /*context*/, const v1::ListJobsRequest* request,
                            v1::ListJobsResponse* list) {
  return AsLeader([&](JobBoard& board) { *list = board.List(*request); });
}

Status JobService::PauseJob(Context* /*context*/, const v1::JobName* name, v1::Job* job) {
  return AsLeader([&](JobBoard& board) { *job = board.Pause(name->id()); });
}

Status JobService::ResumeJob(Context* /*context*/, const v1::JobName* name, v1::Job* job) {
  return AsLeader([&](JobBoard& board) { *job = board.Resume(name->id()); });
}

Status JobService::CancelJob(Context* /*context*/, const v1::JobName* name, v1::Job* job) {
  return AsLeader([&](JobBoard& board) { *job = board.Cancel(name->id()); });
}

Status JobService::SetJobPriority(Context* /*context*/, const v1::SetJobPriorityRequest* request,
                                  v1::Job* job) {
  return AsLeader([&](JobBoard& board) { *job = board.SetPriority(request->id(), request->priority()); });
}

Status JobService::DeleteJob(Context* /*context*/, const v1::JobName* name, Empty* /*nothing*/) {
  return AsLeader([&](JobBoard& board) { board.Delete(name->id()); });
}

Status JobService::DownloadJob(Context* /*context*/, const v1::DownloadJobRequest* request,
                               grpc::ServerWriter<v1::FileChunk>* chunks) {
  return AsLeader([&](JobBoard& board) {
    const std::shared_ptr<BakeFiles> files = board.Files(request->id(), request->allow_draft());
    std::vector<std::string> names = files->Names();
    if (names.empty()) {
      throw Refusal(grpc::DATA_LOSS, "the output of job {} is gone from the farm's disk", request->id());
    }
    for (const std::string& name : request->files()) {
      if (std::ranges::count(names, name) == 0) {
        throw Refusal(grpc::NOT_FOUND, "the job has no file \"{}\"", name);
      }
    }
    v1::FileChunk chunk;
    for (const std::string& name : names) {
      if (!request->files().empty() && std::ranges::count(request->files(), name) == 0) continue;
      chunk.set_name(name);
      files->Read(name, [&](std::string_view bytes) {
        chunk.set_data(bytes);
        return chunks->Write(chunk);
      });
    }
  });
}

Status JobService::GetFarm(Context* /*context*/, const Empty* /*nothing*/, v1::Farm* farm) {
  return AsLeader([&](JobBoard& board) {
    const SchedulerCounts counts = scheduler_.Counts();
    farm->set_version(kVersion);
    for (const auto& [state, jobs] : board.CountByState()) {
      (*farm->mutable_jobs_by_state())[v1::Job::State_Name(state)] = jobs;
    }
    for (const auto& [state, workers] : counts.workers) {
      farm->set_workers(farm->workers() + (state == v1::Worker::SILENT ? 0 : workers));
    }
    farm->set_threads(counts.threads);
    farm->set_tasks_waiting(counts.waiting);
    farm->set_tasks_running(counts.running);
    farm->set_rays_per_second(std::round(counts.rays_per_second));
    farm->set_free_disk_bytes(board.GetTerm().FreeBytes());
    farm->set_queue_available(counts.queue_available && redis_up_);
  });
}

Status JobService::ListWorkers(Context* /*context*/, const v1::ListWorkersRequest* request,
                               v1::ListWorkersResponse* list) {
  return AsLeader([&](JobBoard&) { *list = scheduler_.ListWorkers(*request); });
}

Status JobService::DrainWorker(Context* /*context*/, const v1::DrainWorkerRequest* request,
                               v1::ListWorkersResponse* drained) {
  return AsLeader([&](JobBoard&) {
    *drained = scheduler_.DrainWorkers(*request);
    if (drained->workers().empty()) {
      throw Refusal(grpc::NOT_FOUND, "there is no worker or host \"{}\"", request->id());
    }
  });
}

}  // namespace bakefarm
