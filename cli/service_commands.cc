#include <future>

#include "cli/commands.h"
#include "cli/ending.h"
#include "cli/flags.h"
#include "common/monitor/log.h"
#include "common/settings/values.h"
#include "common/system/process.h"
#include "common/version.h"
#include "coordinator/service/coordinator.h"
#include "worker/gpu/open_gpu.h"
#include "worker/service/worker.h"

namespace bakefarm {
namespace {

// Schedulers give 10 s or more between SIGTERM and SIGKILL.
constexpr Duration kTimeToDrain = std::chrono::seconds(8);

void AddServerFlags(CLI::App& command, HttpOptions& http, TlsOptions& tls) {
  command.add_option("--http-host", http.host_names, "Another name by which the HTTP address is reached")
      ->type_name("NAME")
      ->delimiter(',')
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->group("Security");
  CLI::Option* certificate =
      command.add_option("--tls-cert", tls.certificate, "Certificate to serve with, as PEM")
          ->type_name("FILE")
          ->group("Security");
  CLI::Option* key =
      command.add_option("--tls-key", tls.key, "Its private key")->type_name("FILE")->group("Security");
  certificate->needs(key);
  key->needs(certificate);
}

void BeginService() {
  ReuseFreedMemory();
  PrepareToServe();
  StartLogging();
}

class CoordinatorCommand {
 public:
  explicit CoordinatorCommand(CLI::App& command) {
    FarmLimits& limits = options_.limits;
    command.add_option("--data", options_.data, "Folder for uploads, jobs, checkpoints and outputs")
        ->required()
        ->type_name("FOLDER");
    AddParsed(command, "--listen", options_.listen, Address::Parse, "HOST:PORT",
              "For workers and clients. Default: " + options_.listen.Text());
    AddParsed(command, "--http", options_.http.address, Address::Parse, "HOST:PORT",
              "For the dashboard, /metrics and /healthz. Default: " + options_.http.address.Text());
    AddParsed(command, "--redis", options_.redis, redis::Url::Parse, "URL",
              fmt::format("As in redis://HOST:PORT, with any password in ${}. A standby needs it",
                          redis::kPasswordVariable));

    command
        .add_option("--client-token-file", client_token_, fmt::format("Default: ${}", kClientTokenVariable))
        ->type_name("FILE")
        ->group("Security");
    command
        .add_option("--worker-token-file", worker_token_, fmt::format("Default: ${}", kWorkerTokenVariable))
        ->type_name("FILE")
        ->group("Security");
    AddServerFlags(command, options_.http, options_.tls);
    command.add_flag("--no-tls", options_.tls.waived, "Serve other machines in the clear")
        ->excludes("--tls-cert")
        ->group("Security");

    command.option_defaults()->group("Limits");
    AddParsed(command, "--max-upload", limits.upload_bytes, ParseSize, "SIZE",
              "Of one file. Default: " + SizeText(limits.upload_bytes));
    const CLI::Validator positive = CLI::Validator(CLI::Range(1, 1'000'000)).description("");
    command
        .add_option("--max-queued-jobs", limits.unfinished_jobs,
                    fmt::format("That are not over. Default: {}", limits.unfinished_jobs))
        ->type_name("N")
        ->check(positive);
    command
        .add_option("--max-running-jobs", limits.running_jobs,
                    fmt::format("Each is held in memory. Default: {}", limits.running_jobs))
        ->type_name("N")
        ->check(positive);
    AddParsed(command, "--keep-jobs", limits.keep_jobs, ParseDuration, "TIME",
              "After they are over. Default: 7d");
    AddParsed(command, "--task-lease", options_.task_lease, ParseLease, "TIME",
              "Before a silent worker loses its tasks. Default: 10s");
    AddParsed(command, "--leader-lease", options_.leader_lease, ParseLease, "TIME",
              "Before a silent leader is replaced. Default: 5s");
  }

  void Run() {
    options_.tokens = {Token::Load(client_token_, kClientTokenVariable),
                       Token::Load(worker_token_, kWorkerTokenVariable)};
    BeginService();
    const std::stop_token stop = StopSignal();
    Coordinator coordinator(options_);
    std::future<void> running = std::async(std::launch::async, [&] { coordinator.Run(stop); });
    RunAndExit([&] {
      while (running.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready &&
             !stop.stop_requested()) {
      }
      // A job that is reading its scene cannot be interrupted, and has nothing to save.
      if (running.wait_for(kTimeToDrain) == std::future_status::ready) running.get();
      Log(Level::kInfo, "stopped");
    });
  }

 private:
  static Duration ParseLease(const std::string& text) {
    const Duration lease = ParseDuration(text);
    if (lease < std::chrono::seconds(1) || lease > std::chrono::hours(1)) {
      throw InputError("must be from 1s to 1h");
    }
    return lease;
  }

  CoordinatorOptions options_;
  std::filesystem::path client_token_, worker_token_;
};

class WorkerCommand {
 public:
  explicit WorkerCommand(CLI::App& command) {
    command.add_option("--threads", threads_, "Default: every core")
        ->type_name("N")
        ->check(CLI::Validator(CLI::Range(1, 1024)).description(""));
    command.add_option("--rays", rays_, "cuda gathers on an NVIDIA GPU. Default: cpu")
        ->check(CLI::IsMember({"cpu", "cuda"}));
    command
        .add_option("--cache", cache_,
                    "Folder for blobs, which workers may share. Default: ~/.cache/bakefarm")
        ->type_name("FOLDER");
    AddParsed(command, "--cache-size", cache_bytes_, ParseSize, "SIZE", "Default: " + SizeText(cache_bytes_));
    serves_http_ = AddParsed(command, "--http", http_.address, Address::Parse, "HOST:PORT",
                             "Serve /metrics and /healthz");
    link_.AddTo(command, kWorkerTokenVariable, "Every coordinator of the farm")
        ->envname(kCoordinatorVariable)
        ->required();
    AddServerFlags(command, http_, link_.tls);
  }

  void Run() {
    const std::unique_ptr<Link> link = link_.Connect();
    if (serves_http_->count() > 0) CheckExposure(http_.address, link->HasToken(), link_.tls);
    BeginService();
    const std::stop_token stop = StopSignal();
    const std::shared_ptr<Offload> gpu = rays_ == "cuda" ? OpenGpu(WhenUnfit::kUseProcessor) : nullptr;
    BlobCache cache(cache_.empty() ? UsersCacheFolder() / "bakefarm" : cache_, cache_bytes_);
    Worker worker(*link, threads_, &cache, MachineMemoryBytes(), gpu.get());
    RunAndExit([&] {
      const HttpServer* server = serves_http_->count() == 0
                                     ? nullptr
                                     : &server_.emplace(http_, link_.tls, [&](const HttpRequest& request) {
                                         if (request.path == "/metrics") return worker.Measure().Response();
                                         return request.path == "/healthz"
                                                    ? HttpResponse{200, "ok\n"}
                                                    : HttpResponse{404, "Not found.\n"};
                                       });
      Log(Level::kInfo, "started",
          {{"worker", worker.Id()}, {"version", kVersion}, {"http", server != nullptr ? server->Url() : ""}});
      while (Sleep(std::chrono::milliseconds(100), stop)) {
        if (!worker.Refusal().empty()) {
          throw InputError("the coordinator refuses this worker: {}", worker.Refusal());
        }
      }
      worker.Leave(kTimeToDrain);
      Log(Level::kInfo, "stopped");
    });
  }

 private:
  int threads_ = UsableCores();
  std::string rays_ = "cpu";
  std::filesystem::path cache_;
  uint64_t cache_bytes_ = uint64_t{4} << 30U;
  LinkFlags link_;
  HttpOptions http_;
  CLI::Option* serves_http_;
  std::optional<HttpServer> server_;
};

}  // namespace

void AddServiceCommands(CLI::App& app) {
  AddCommand<CoordinatorCommand>(app, "coordinator", "Run a farm's coordinator");
  AddCommand<WorkerCommand>(app, "worker", "Compute a farm's tasks");
}

}  // namespace bakefarm
