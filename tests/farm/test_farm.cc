#include "tests/farm/test_farm.h"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include <csignal>

#include "cli/farm_client.h"
#include "common/blob/blob.h"
#include "coordinator/schedule/progress.h"
#include "examples/scene_builder.h"

namespace bakefarm {

namespace fs = std::filesystem;

void WaitUntil(const std::function<bool()>& holds, std::source_location where) {
  for (const Time end = Now() + std::chrono::minutes(2); !holds();) {
    if (Now() > end) {
      throw std::runtime_error(fmt::format("{}:{}: waited in vain", where.file_name(), where.line()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

testing::AssertionResult Holds(const std::string& text, const std::string& part) {
  return testing::AssertionResult(absl::StrContains(text, part))
         << "looked for \"" << part << "\" in: " << text;
}

std::vector<fs::path> FilesBelow(const fs::path& folder, const std::string& extension) {
  std::vector<fs::path> files;
  std::error_code changing;
  for (fs::recursive_directory_iterator entry(folder, changing); entry != end(entry);
       entry.increment(changing)) {
    if (entry->is_regular_file(changing) && entry->path().extension() == extension) files.push_back(*entry);
  }
  return files;
}

std::map<std::string, std::string> DigestsOfOutput(const fs::path& folder) {
  std::map<std::string, std::string> digests;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.is_regular_file()) digests[entry.path().filename()] = ToHex(DigestOf(ReadFile(entry)));
  }
  return digests;
}

void SaveSmallScene(const fs::path& file) {
  examples::SceneBuilder builder;
  builder.Add("floor", examples::Floor(3), examples::Matte({0.6F, 0.6F, 0.6F}));
  builder.Add("box", examples::Cuboid({-1, 0, -1}, {1, 1, 1}), examples::Matte({0.7F, 0.3F, 0.2F}));
  builder.AddSun(3, {-0.5F, -0.7F, -0.3F});
  builder.Save(file);
}

void RedisServer::Start(const Words& flags) {
  process_ = std::make_unique<Program>("redis-server",
                                       Words{"--bind", "127.0.0.1", "--port", std::to_string(port_.Number()),
                                             "--save", "", "--logfile", "/dev/stderr"} +
                                           flags,
                                       Environment());
  WaitUntil([&] { return Holds(process_->Messages(), "Ready to accept connections"); });
}

bool CoordinatorProcess::HasLogged(const std::string& event) const {
  return Holds(process->Messages(), fmt::format(R"("event":"{}")", event));
}

double CoordinatorProcess::Metric(const std::string& name) const {
  const std::string page = HttpGet(http.Number(), "/metrics");
  const std::string label = fmt::format("\nbakefarm_{} ", name);
  if (!Holds(page, label)) throw std::runtime_error("there is no metric " + name);
  return std::stod(page.substr(page.find(label) + label.size()));
}

int CoordinatorProcess::HttpStatus(const std::string& path) const {
  const std::string page = HttpGet(http.Number(), path);
  return std::stoi(page.substr(page.find(' ')));
}

FarmTest::FarmTest() { SaveSmallScene(scene); }

void FarmTest::TearDown() {
  const auto review = [](const char* role, const Program& program) {
    const std::string log = program.Messages();
    EXPECT_FALSE(Holds(log, kClientToken));
    EXPECT_FALSE(Holds(log, kWorkerToken));
    if (HasFailure()) std::cerr << "--- " << role << "\n" << log;
  };
  if (leader.process) review("leader", *leader.process);
  if (standby.process) review("standby", *standby.process);
  for (const Program& worker : workers) review("worker", worker);
  if (client) review("client", *client);
}

Words FarmTest::CoordinatorWords(const CoordinatorProcess& which) const {
  return {"coordinator", "--data", data, "--listen", which.rpc.Text(), "--http", which.http.Text()};
}

void FarmTest::Start(CoordinatorProcess& which, const Words& flags) {
  which.process.reset();  // An earlier one must free the port first.
  which.process = std::make_unique<Program>(CoordinatorWords(which) + flags, tokens);
  link_.reset();
  WaitUntil([&] { return which.HasLogged("listening"); });
}

void FarmTest::StartLeader(const Words& flags) {
  Start(leader, flags);
  WaitUntil([&] { return leader.HasLogged("leading"); });
}

Program& FarmTest::StartWorker(const Words& flags) {
  return workers.emplace_back(
      Words{"worker", "--coordinator", Addresses(), "--threads", "1", "--cache", scratch / "cache"} + flags,
      tokens);
}

Words FarmTest::WithRedis() {
  if (!redis) redis = std::make_unique<RedisServer>();
  return {"--redis", redis->Url()};
}

Finished FarmTest::RunClient(const Words& words) const {
  return Program(words + Words{"--coordinator", Addresses()}, tokens).Wait();
}

std::string FarmTest::Submit(const Words& flags) const {
  const Finished submitted = RunClient(BakeWords() + Words{"--detach"} + flags);
  if (submitted.exit_code != 0) throw std::runtime_error(submitted.messages);
  return submitted.output.substr(0, submitted.output.find('\n'));
}

std::string FarmTest::BeginBake(const Words& flags) {
  client = std::make_unique<Program>(
      BakeWords() + Words{"-o", scratch / "farm", "--coordinator", Addresses()} + flags, tokens);
  WaitUntil([&] { return Ask(&Stub::ListJobs).total() > 0; });
  return Ask(&Stub::ListJobs).jobs(0).id();
}

void FarmTest::FreezeMidBake(const std::string& id, const Program& worker) {
  WaitUntil([&] { return Total(JobOf(id).progress()).rays() > 0 && JobOf(id).progress().fraction() > 0.1; });
  worker.Signal(SIGSTOP);
  WaitUntil([&] {
    return Status().tasks_running() == 1 || Status().workers() == 0 || JobOf(id).state() != v1::Job::RUNNING;
  });
  if (JobOf(id).state() != v1::Job::RUNNING) throw std::runtime_error("the bake ended before the fault");
}

void FarmTest::ExpectClientToGetTheLocalBytes() {
  ASSERT_EQ(client->Wait().exit_code, 0);
  ExpectTheLocalBytesIn("farm");
}

void FarmTest::ExpectTheLocalBytesIn(const std::string& folder) const {
  const Finished local = Program(BakeWords() + Words{"-o", scratch / "local"}).Wait();
  ASSERT_EQ(local.exit_code, 0) << local.messages;
  ASSERT_TRUE(DigestsOfOutput(scratch / "local").contains("lightmap_0.exr"));
  EXPECT_EQ(DigestsOfOutput(scratch / folder), DigestsOfOutput(scratch / "local"));
}

v1::Job FarmTest::JobOf(const std::string& id) { return Ask(&Stub::GetJob, NameOfJob(id)); }

void FarmTest::AwaitState(const std::string& id, v1::Job::State state) {
  WaitUntil([&] { return JobOf(id).state() == state; });
}

Link& FarmTest::ClientLink() {
  if (link_) return *link_;
  WriteFile(scratch / "client.token", kClientToken);
  return link_.emplace(Address::ParseList(Addresses()),
                       Token::Load(scratch / "client.token", kClientTokenVariable), TlsOptions());
}

}  // namespace bakefarm
