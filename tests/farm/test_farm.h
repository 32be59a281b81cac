#pragma once

#include <gtest/gtest.h>

#include <list>
#include <optional>
#include <source_location>

#include "common/net/link.h"
#include "proto/job_api.grpc.pb.h"
#include "tests/farm/sockets.h"
#include "tests/support/program.h"

namespace bakefarm {

using Words = std::vector<std::string>;

inline Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Throws if it is still false after far longer than a loaded machine needs.
void WaitUntil(const std::function<bool()>& holds,
               std::source_location where = std::source_location::current());
testing::AssertionResult Holds(const std::string& text, const std::string& part);
// Every file below a folder that has this extension.
std::vector<std::filesystem::path> FilesBelow(const std::filesystem::path& folder,
                                              const std::string& extension);
// A digest for each file of a bake's output.
std::map<std::string, std::string> DigestsOfOutput(const std::filesystem::path& folder);
// A box on a floor, in the sun.
void SaveSmallScene(const std::filesystem::path& file);

// A real redis-server that keeps nothing on disk.
class RedisServer {
 public:
  RedisServer() { Start(); }

  void Start(const Words& flags = {});
  void Kill() { process_.reset(); }
  std::string Url() const { return "redis://" + port_.Text(); }

 private:
  ReservedPort port_;
  std::unique_ptr<Program> process_;
};

struct CoordinatorProcess {
  bool HasLogged(const std::string& event) const;
  // From /metrics, without its prefix.
  double Metric(const std::string& name) const;
  int HttpStatus(const std::string& path) const;

  ReservedPort rpc, http;
  std::unique_ptr<Program> process;
};

// A farm of real processes on loopback, with tokens, which a test starts piece by piece.
class FarmTest : public testing::Test {
 protected:
  using Stub = v1::JobApi::Stub;

  static constexpr const char* kClientToken = "token-of-the-test-client";
  static constexpr const char* kWorkerToken = "token-of-the-test-worker";

  FarmTest();
  // Shows the logs of a test that failed.
  void TearDown() override;

  Words CoordinatorWords(const CoordinatorProcess& which) const;
  // Returns once it listens.
  void Start(CoordinatorProcess& which, const Words& flags = {});
  void StartLeader(const Words& flags = {});
  // With one thread. All workers share a cache.
  Program& StartWorker(const Words& flags = {});
  Words WithRedis();
  std::string Addresses() const {
    return leader.rpc.Text() + (standby.process ? "," + standby.rpc.Text() : "");
  }

  // The command that bakes `scene`, but for where.
  Words BakeWords() const { return {"bake", scene, "--sky", "0.3,0.4,0.6", "--texel-size", "0.04"}; }
  Finished RunClient(const Words& words) const;
  // Returns the job's id.
  std::string Submit(const Words& flags = {}) const;
  // Starts `client`, which bakes into "farm". Returns the job's id.
  std::string BeginBake(const Words& flags = {});
  // Stops a worker that is the farm's only one, when the job is under way and the worker holds a task.
  void FreezeMidBake(const std::string& id, const Program& worker);
  void ExpectClientToGetTheLocalBytes();
  void ExpectTheLocalBytesIn(const std::string& folder) const;

  // On whichever coordinator leads.
  template <typename Request, typename Response>
  grpc::Status Try(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
                   const Request& request, Response& response) {
    return ClientLink().Call(
        [&](const Channel& channel, grpc::ClientContext& context) {
          return (Stub(channel).*method)(&context, request, &response);
        },
        std::chrono::minutes(1), {});
  }
  template <typename Request, typename Response>
  Response Ask(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
               const Request& request = {}) {
    Response response;
    if (const grpc::Status status = Try(method, request, response); !status.ok()) {
      throw std::runtime_error(status.error_message());
    }
    return response;
  }
  v1::Job JobOf(const std::string& id);
  v1::Farm Status() { return Ask(&Stub::GetFarm); }
  void AwaitState(const std::string& id, v1::Job::State state);
  Link& ClientLink();

  Scratch scratch;
  std::filesystem::path scene = scratch / "scene.glb", data = scratch / "data";
  Environment tokens = {{kClientTokenVariable, kClientToken}, {kWorkerTokenVariable, kWorkerToken}};
  std::unique_ptr<RedisServer> redis;
  CoordinatorProcess leader, standby;
  std::list<Program> workers;
  std::unique_ptr<Program> client;

 private:
  std::optional<Link> link_;
};

}  // namespace bakefarm
