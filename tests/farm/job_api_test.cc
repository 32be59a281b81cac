// The job API and the commands over it.

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "cli/farm_client.h"
#include "common/blob/codec.h"
#include "common/blob/sha256.h"
#include "common/image/image_codec.h"
#include "examples/scene_builder.h"
#include "tests/farm/test_farm.h"

namespace bakefarm {
namespace {

namespace fs = std::filesystem;

class FarmJobs : public FarmTest {
 protected:
  // Returns the last line that the command prints with --json.
  nlohmann::json JsonOf(const Words& words) const {
    const Finished finished = RunClient(words + Words{"--json"});
    EXPECT_EQ(finished.exit_code, 0) << finished.messages;
    return nlohmann::json::parse(Words(absl::StrSplit(finished.output, '\n', absl::SkipEmpty())).back());
  }

  void ExpectFailure(const Words& words, int exit_code, const std::string& cause) const {
    const Finished finished = RunClient(words);
    EXPECT_EQ(finished.exit_code, exit_code);
    EXPECT_TRUE(Holds(finished.messages, cause));
  }

  grpc::Status Upload(const std::string& bytes, const std::string& sha256) {
    v1::UploadChunk chunk;
    chunk.mutable_blob()->set_sha256(sha256);
    chunk.mutable_blob()->set_size_bytes(bytes.size());
    chunk.set_data(bytes);
    return ClientLink().Call(
        [&](const Channel& channel, grpc::ClientContext& context) {
          v1::BlobName stored;
          const auto stream = Stub(channel).UploadBlob(&context, &stored);
          stream->WriteLast(chunk, {});
          return stream->Finish();
        },
        std::chrono::minutes(1), {});
  }

  // Uploads the scene, and returns a request to bake it.
  v1::SubmitJobRequest RequestFor(const std::string& scene_bytes, const std::string& name) {
    v1::SubmitJobRequest request;
    request.mutable_spec()->set_scene(name);
    v1::JobSpec::File& file = *request.mutable_spec()->add_files();
    file.set_name(name);
    file.set_sha256(Sha256().Add(scene_bytes).Hex());
    EXPECT_TRUE(Upload(scene_bytes, file.sha256()).ok());
    return request;
  }

  grpc::StatusCode CodeOf(const v1::SubmitJobRequest& request) {
    v1::Job job;
    return Try(&Stub::SubmitJob, request, job).error_code();
  }
};

TEST_F(FarmJobs, CommandsSteerAJobFromSubmissionToDeletion) {
  StartLeader();
  const Program& worker = StartWorker();
  const std::string id = Submit({"--name", "yard"});
  WaitUntil([&] { return JobOf(id).has_draft(); });
  worker.Signal(SIGSTOP);
  EXPECT_EQ(Submit(), id);
  ExpectFailure({"jobs", "download", id, "-o", scratch / "draft"}, 1, "Add --preview");
  JsonOf({"jobs", "download", id, "-o", scratch / "draft", "--preview"});
  EXPECT_EQ(nlohmann::json::parse(ReadFile(scratch / "draft/manifest.json"))["draft"], true);
  EXPECT_TRUE(fs::exists(scratch / "draft/lightmap_0.exr"));
  ExpectFailure({"jobs", "delete", id}, 1, "cancel it first");
  EXPECT_EQ(JsonOf({"jobs", "priority", id, "-7"})["priority"], -7);
  EXPECT_EQ(JsonOf({"jobs", "pause", id})["state"], "PAUSED");
  WaitUntil([&] { return Status().tasks_waiting() + Status().tasks_running() == 0; });
  EXPECT_TRUE(Holds(RunClient({"jobs", "list", "--state", "paused"}).output, "yard"));
  EXPECT_EQ(JsonOf({"jobs", "cancel", id})["state"], "CANCELLED");
  ExpectFailure({"jobs", "watch", id}, 1, "was cancelled");
  JsonOf({"jobs", "resume", id});
  worker.Signal(SIGCONT);

  EXPECT_EQ(JsonOf({"jobs", "watch", id})["state"], "SUCCEEDED");
  EXPECT_GT(JobOf(id).progress().tasks_reused(), 0);
  EXPECT_TRUE(Holds(RunClient({"jobs", "show", id}).output, "succeeded"));
  JsonOf({"jobs", "download", id, "-o", scratch / "draft"});
  ExpectTheLocalBytesIn("draft");
  JsonOf({"jobs", "delete", id});
  ExpectFailure({"jobs", "show", id}, 2, "there is no job");
  WaitUntil([&] { return FilesBelow(data, ".segment").empty() && FilesBelow(data, ".exr").empty(); });
}

TEST_F(FarmJobs, AJobBakesOnlyWhatDiffersFromAnEarlierOne) {
  const auto save = [&](float lamp_x) {
    examples::SceneBuilder street;
    const uint32_t slab = street.AddMesh(examples::Floor(0.5), examples::Matte({0.5, 0.5, 0.5}));
    for (int i = 0; i < 20; ++i) street.AddNode({{"mesh", slab}, {"translation", {4 * i, 0, 0}}});
    street.AddLight({{"type", "point"}, {"intensity", 1}}, {lamp_x, 1, 0});
    street.Save(scene);
  };
  StartLeader();
  save(0);
  const std::string first = Submit();
  ExpectFailure(BakeWords() + Words{"--detach", "--earlier-job", first}, 1, "has not succeeded");
  ExpectFailure(BakeWords() + Words{"--detach", "--earlier-job", "../lost"}, 2, "there is no job");
  StartWorker();
  ASSERT_EQ(Program(BakeWords() + Words{"-o", scratch / "local"}).Wait().exit_code, 0);
  AwaitState(first, v1::Job::SUCCEEDED);

  save(8);
  const Finished second = RunClient(BakeWords() + Words{"-o", scratch / "farm", "--earlier-job", first});
  EXPECT_TRUE(Holds(second.messages, "Reused the layout of 20 of 20 instances, and the light of"));
  ASSERT_EQ(Program(BakeWords() + Words{"-o", scratch / "local"}).Wait().exit_code, 0);
  EXPECT_TRUE(ReadFile(scratch / "farm/lightmap_0.exr") == ReadFile(scratch / "local/lightmap_0.exr"));
}

TEST_F(FarmJobs, AnInterruptedClientLeavesItsJobForTheSameCommandToFetch) {
  StartLeader();
  const std::string id = BeginBake();
  WaitUntil([&] { return Holds(client->Messages(), "Waiting for a worker"); });
  client->Signal(SIGINT);
  EXPECT_TRUE(Holds(client->Wait().messages, "job " + id + " goes on"));
  StartWorker();
  AwaitState(id, v1::Job::SUCCEEDED);
  EXPECT_EQ(BeginBake(), id);
  ExpectClientToGetTheLocalBytes();
}

TEST_F(FarmJobs, TheClientUploadsSideFilesOnceAndTheFarmNeedsNoneOfItsOwn) {
  scene = scratch / "level/tile.gltf";
  fs::create_directories(scratch / "level/mesh data");
  WriteFile(scene, R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"byteLength": 36, "uri": "mesh%20data/tile.bin"}]})");
  WriteFile(scratch / "level/mesh data/tile.bin",
            EncodeBytes(std::array<float, 9>{0, 0, 0, 0, 0, 1, 1, 0, 0}));
  Image sky(Int2{8, 4});
  sky[{1, 1}] = {9, 6, 3};
  WriteFile(scratch / "sky.exr", EncodeHalfExr(sky, 1));
  const Words bake = {"bake", scene, "--sky", scratch / "sky.exr", "--texel-size", "0.1"};
  ASSERT_EQ(Program(bake + Words{"-o", scratch / "local"}).Wait().exit_code, 0);

  StartLeader({"--max-running-jobs", "1"});
  const std::string other = JsonOf(bake + Words{"--detach", "--seed", "1"})["id"];
  const std::string id = JsonOf(bake + Words{"--detach"})["id"];
  EXPECT_EQ(FilesBelow(data / "term-1/uploads", "").size(), 3);
  fs::remove_all(scratch / "level");
  fs::remove(scratch / "sky.exr");
  JsonOf({"jobs", "cancel", other});
  StartWorker();
  JsonOf({"jobs", "watch", id});
  JsonOf({"jobs", "download", id, "-o", scratch / "farm"});
  EXPECT_EQ(DigestsOfOutput(scratch / "farm"), DigestsOfOutput(scratch / "local"));
}

TEST_F(FarmJobs, WorkersAreListedAndDrained) {
  StartLeader();
  const ReservedPort http;
  StartWorker({"--http", http.Text()});
  WaitUntil([&] { return Holds(HttpGet(http.Number(), "/metrics"), "\nbakefarm_worker_connected 1"); });
  WaitUntil([&] { return Status().threads() == 1; });
  const std::string worker = JsonOf({"workers", "list"})["workers"][0]["id"];
  EXPECT_EQ(JsonOf({"workers", "drain", worker})["workers"][0]["state"], "DRAINED");
  EXPECT_TRUE(Holds(RunClient({"status"}).output, "1, with 0 threads"));
  EXPECT_EQ(JsonOf({"workers", "drain", worker, "--undo"})["workers"][0]["state"], "ACTIVE");
  ExpectFailure({"workers", "drain", "nobody"}, 2, "there is no worker");
  for (const std::string_view line : absl::StrSplit(leader.process->Messages(), '\n', absl::SkipEmpty())) {
    EXPECT_TRUE(nlohmann::json::parse(line).contains("event"));
  }
}

TEST_F(FarmJobs, AnUrgentJobDisplacesAnotherAndOrdersSurviveARestart) {
  const Words one_at_a_time = {"--max-running-jobs", "1"};
  StartLeader(one_at_a_time);
  const std::string routine = Submit({"--seed", "1"});
  const std::string paused = Submit({"--seed", "2"});
  EXPECT_EQ(JobOf(paused).state(), v1::Job::QUEUED);
  Ask(&Stub::PauseJob, NameOfJob(paused));
  const std::string urgent = Submit({"--seed", "3", "--priority", "5"});
  for (int run = 0; run < 2; ++run) {
    if (run > 0) StartLeader(one_at_a_time);
    AwaitState(urgent, v1::Job::RUNNING);
    EXPECT_EQ(JobOf(routine).state(), v1::Job::QUEUED);
    EXPECT_EQ(JobOf(paused).state(), v1::Job::PAUSED);
  }
}

TEST_F(FarmJobs, SubmissionIsIdempotentAndChecked) {
  StartLeader();
  v1::SubmitJobRequest request = RequestFor(ReadFile(scene), "scene.glb");
  request.set_request_id("build 7");
  const std::string id = Ask(&Stub::SubmitJob, request).id();
  EXPECT_EQ(Ask(&Stub::SubmitJob, request).id(), id);
  request.mutable_spec()->mutable_settings()->set_seed(1);
  EXPECT_EQ(CodeOf(request), grpc::ALREADY_EXISTS);
  request.set_request_id("build 8");
  request.mutable_spec()->mutable_settings()->set_texel_size(-1);
  EXPECT_EQ(CodeOf(request), grpc::INVALID_ARGUMENT);
  request.mutable_spec()->clear_settings();
  request.mutable_spec()->mutable_files(0)->set_sha256(std::string(64, '0'));
  EXPECT_EQ(CodeOf(request), grpc::FAILED_PRECONDITION);
  request.mutable_spec()->mutable_files(0)->set_sha256("../../farm.json");
  EXPECT_EQ(CodeOf(request), grpc::INVALID_ARGUMENT);
  EXPECT_EQ(Upload("not those bytes", std::string(64, '0')).error_code(), grpc::INVALID_ARGUMENT);
  EXPECT_EQ(Ask(&Stub::ListJobs).total(), 1);
}

TEST_F(FarmJobs, TheFarmOpensNoPathThatAJobNames) {
  StartLeader();
  v1::SubmitJobRequest request = RequestFor(ReadFile(scene), "level.glb");
  request.mutable_spec()->mutable_settings()->set_sky(scene);
  const std::string id = Ask(&Stub::SubmitJob, request).id();
  ExpectFailure({"jobs", "watch", id}, 2, "is not among the job's files");
  request.mutable_spec()->set_scene(scene);
  EXPECT_EQ(CodeOf(request), grpc::INVALID_ARGUMENT);
}

TEST_F(FarmJobs, ListsArePagedNewestFirst) {
  StartLeader();
  for (int i = 0; i < 5; ++i) Ask(&Stub::SubmitJob, RequestFor("not a scene", fmt::format("{}.glb", i)));
  v1::ListJobsRequest request;
  request.set_page_size(2);
  std::string names;
  do {
    const v1::ListJobsResponse page = Ask(&Stub::ListJobs, request);
    for (const v1::Job& job : page.jobs()) names += job.name().front();
    names += '|';
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  EXPECT_EQ(names, "43|21|0|");
  EXPECT_TRUE(Holds(RunClient({"jobs", "list", "--limit", "3"}).output, "3 of 5"));
}

TEST_F(FarmJobs, LimitsAreRefusedByName) {
  StartLeader({"--max-upload", "64KiB", "--max-queued-jobs", "1"});
  const std::string large(size_t{64} * 1024 + 1, 'x');
  const grpc::Status refused = Upload(large, Sha256().Add(large).Hex());
  EXPECT_EQ(refused.error_code(), grpc::RESOURCE_EXHAUSTED);
  EXPECT_TRUE(Holds(refused.error_message(), "--max-upload"));
  const std::string first = Submit();
  ExpectFailure(BakeWords() + Words{"--detach", "--seed", "1"}, 1, "--max-queued-jobs");
  Ask(&Stub::CancelJob, NameOfJob(first));
  EXPECT_NE(Submit({"--seed", "1"}), first);
}

TEST_F(FarmJobs, OldJobsAndUnreferencedUploadsAreCollected) {
  StartLeader({"--keep-jobs", "1s"});
  const std::string waiting = Submit();
  const v1::SubmitJobRequest doomed = RequestFor("not a scene", "bad.glb");
  Ask(&Stub::SubmitJob, doomed);
  const fs::path uploads = data / "term-1/uploads";
  for (const fs::path& upload : FilesBelow(uploads, "")) {
    fs::last_write_time(upload, fs::file_time_type::clock::now() - std::chrono::hours(2));
  }
  const std::string recent = RequestFor("its job is yet to come", "soon.glb").spec().files(0).sha256();

  WaitUntil([&] { return !fs::exists(uploads / doomed.spec().files(0).sha256()); });
  Ask(&Stub::PauseJob, NameOfJob(waiting));  // Answered only when the collection has ended.
  EXPECT_EQ(Ask(&Stub::ListJobs).total(), 1);
  EXPECT_TRUE(fs::exists(uploads / recent));
  EXPECT_TRUE(fs::exists(uploads / Sha256::OfFile(scene)));
}

TEST_F(FarmJobs, ADataFolderOfFormat1Opens) {
  const fs::path stored = fs::path(BAKEFARM_SOURCE_DIR) / "tests/farm/format1";
  fs::copy(stored, data, fs::copy_options::recursive);
  StartLeader({"--keep-jobs", "36500d"});
  const v1::ListJobsResponse list = Ask(&Stub::ListJobs);
  ASSERT_EQ(list.jobs_size(), 2);
  const v1::Job& paused = list.jobs(0);
  const v1::Job& done = list.jobs(1);
  EXPECT_EQ(paused.state(), v1::Job::PAUSED);
  EXPECT_EQ(paused.priority(), 3);
  JsonOf({"jobs", "download", done.id(), "-o", scratch / "old"});
  EXPECT_EQ(DigestsOfOutput(scratch / "old"), DigestsOfOutput(stored / "term-1/jobs" / done.id() / "out"));
  StartWorker();
  JsonOf({"jobs", "resume", paused.id()});
  EXPECT_EQ(JsonOf({"jobs", "watch", paused.id()})["state"], "SUCCEEDED");
}

TEST_F(FarmJobs, ADataFolderThatIsInUseOrOfALaterFormatIsRefused) {
  StartLeader();
  EXPECT_TRUE(
      Holds(Program(CoordinatorWords(standby)).Wait().messages, "another coordinator is using this folder"));
  leader.process.reset();
  WriteFile(data / "farm.json", R"({"format": 2, "id": "0"})");
  EXPECT_TRUE(Holds(Program(CoordinatorWords(standby)).Wait().messages, "from a later bakefarm"));
}

TEST_F(FarmJobs, TheGrpcurlWalkThroughOfTheDocsRuns) {
  const Words parts = absl::StrSplit(ReadFile(fs::path(BAKEFARM_SOURCE_DIR) / "docs/api.md"), "```sh\n");
  std::string script = R"(cd "$0")"
                       "\n";
  for (const std::string& part : std::span(parts).subspan(1)) script += part.substr(0, part.find("```"));
  WriteFile(scratch / "level.glb", ReadFile(fs::path(BAKEFARM_SOURCE_DIR) / "examples/gallery.glb"));
  StartLeader();
  StartWorker();
  tokens["BAKEFARM_COORDINATOR"] = Addresses();
  const Finished walk = Program("bash", {"-euo", "pipefail", "-c", script, scratch / ""}, tokens).Wait();
  ASSERT_EQ(walk.exit_code, 0) << walk.messages;
  EXPECT_TRUE(Holds(walk.output, R"("SERVING")"));
  const fs::path output = data / "term-1/jobs" / Ask(&Stub::ListJobs).jobs(0).id() / "out";
  EXPECT_TRUE(DigestsOfOutput(output).contains("lightmap_0.exr"));
  EXPECT_EQ(DigestsOfOutput(scratch / "out"), DigestsOfOutput(output));
}

}  // namespace
}  // namespace bakefarm
