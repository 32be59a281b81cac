#include "cli/farm_client.h"

#include "cli/ending.h"
#include "common/blob/sha256.h"
#include "coordinator/farm/job_record.h"
#include "coordinator/output/manifest.h"

namespace bakefarm {

void FarmClient::Run(const std::function<grpc::Status(Stub&, grpc::ClientContext&)>& attempt) {
  // Long enough for a standby to take over. A farm that has answered once is awaited for as long as it takes.
  constexpr Duration kFirstContact = std::chrono::seconds(10);
  const Time begun = Now();
  const grpc::Status status = link_->Call(
      [&](const Channel& channel, grpc::ClientContext& context) {
        Stub stub(channel);
        return attempt(stub, context);
      },
      reached_ ? Link::kForever : kFirstContact, StopSignal(),
      [&](const grpc::Status&) {
        if (Now() - begun > std::chrono::seconds(1)) display_.Say("Waiting for a coordinator.");
      });
  reached_ = true;
  if (status.ok()) return;
  display_.Clear();
  if (StopSignal().stop_requested()) throw Cancelled();
  switch (status.error_code()) {
    case grpc::UNAUTHENTICATED:
      throw InputError("{}. Set {}, or use --token-file", status.error_message(), kClientTokenVariable);
    case grpc::INVALID_ARGUMENT:
    case grpc::NOT_FOUND:
    case grpc::ALREADY_EXISTS:
      throw InputError("{}", status.error_message());
    case grpc::UNAVAILABLE:
      throw std::runtime_error("no coordinator is available: " + status.error_message());
    default:
      throw std::runtime_error(status.error_message());
  }
}

void FarmClient::Upload(const FileMap& files, v1::JobSpec& spec) {
  v1::BlobList blobs;
  std::map<std::string, std::filesystem::path> by_hash;
  for (const auto& [name, path] : files) {
    v1::JobSpec::File& file = *spec.add_files();
    file.set_name(name);
    file.set_sha256(Sha256::OfFile(path));
    if (!by_hash.try_emplace(file.sha256(), path).second) continue;
    v1::BlobName& blob = *blobs.add_blobs();
    blob.set_sha256(file.sha256());
    blob.set_size_bytes(std::filesystem::file_size(path));
  }
  const v1::BlobList missing = Call(&Stub::FindMissingBlobs, blobs);
  for (const v1::BlobName& blob : missing.blobs()) {
    Run([&](Stub& stub, grpc::ClientContext& context) {
      v1::BlobName stored;
      const auto stream = stub.UploadBlob(&context, &stored);
      v1::UploadChunk chunk;
      *chunk.mutable_blob() = blob;
      ReadInChunks(by_hash.at(blob.sha256()), [&](std::string_view bytes) {
        chunk.set_data(bytes);
        return stream->Write(chunk);
      });
      stream->WritesDone();
      return stream->Finish();
    });
  }
}

v1::Job FarmClient::Watch(const std::string& id, const std::function<void(const v1::Job&)>& on_update) {
  v1::Job job = Call(&Stub::GetJob, NameOfJob(id));
  Run([&](Stub& stub, grpc::ClientContext& context) {
    const auto stream = stub.WatchJob(&context, NameOfJob(id));
    while (stream->Read(&job)) {
      if (on_update) on_update(job);
      if (job.state() == v1::Job::PAUSED) display_.Say("Paused. " + job.message());
      if (job.state() == v1::Job::QUEUED) display_.Say("Queued behind other jobs.");
      if (job.state() != v1::Job::RUNNING) continue;
      display_.Say(job.message());
      display_.Update(job.progress());
    }
    return stream->Finish();
  });
  display_.Clear();
  return job;
}

void FarmClient::Download(const std::string& id, bool allow_draft, OutputFolder& output) {
  v1::DownloadJobRequest request;
  request.set_id(id);
  request.set_allow_draft(allow_draft);
  std::string manifest;
  Run([&](Stub& stub, grpc::ClientContext& context) {
    manifest.clear();
    const auto stream = stub.DownloadJob(&context, request);
    v1::FileChunk chunk;
    bool more = stream->Read(&chunk);
    while (more && chunk.name() != kManifestFile) {
      const std::string name = chunk.name();
      FileWriter file = output.Begin(name);
      for (; more && chunk.name() == name; more = stream->Read(&chunk)) file.Append(chunk.data());
      file.Sync();
    }
    for (; more; more = stream->Read(&chunk)) manifest += chunk.data();
    return stream->Finish();
  });
  output.Commit(manifest);
}

v1::JobName NameOfJob(const std::string& id) {
  v1::JobName name;
  name.set_id(id);
  return name;
}

void ThrowUnlessSucceeded(const v1::Job& job) {
  if (job.bad_input()) throw InputError("{}", job.message());
  if (job.state() == v1::Job::FAILED) {
    throw std::runtime_error(fmt::format("job {} failed: {}", job.id(), job.message()));
  }
  if (job.state() != v1::Job::SUCCEEDED) {
    throw std::runtime_error(fmt::format("job {} was cancelled", job.id()));
  }
}

}  // namespace bakefarm
