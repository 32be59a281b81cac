#include "common/system/process.h"

#include <malloc.h>
#include <pmmintrin.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <fstream>
#include <memory>
#include <string>

namespace bakefarm {
namespace {

std::atomic<bool> stop_requested = false;

uint64_t StatusBytes(std::string_view label) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status && word != label) status >> word;
  uint64_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

}  // namespace

int UsableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

uint64_t MemoryBytes() { return StatusBytes("VmRSS:"); }

// Not getrusage(), which would count the program that started this one.
uint64_t PeakMemoryBytes() { return StatusBytes("VmHWM:"); }

// A container or a scheduler may allow less than there is, at any level of the process's control group.
uint64_t MachineMemoryBytes() {
  uint64_t bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::")) continue;
    std::filesystem::path group = "/sys/fs/cgroup";
    for (const std::filesystem::path& step : std::filesystem::path(line.substr(3))) {
      group /= step.relative_path();
      if (uint64_t most = 0; std::ifstream(group / "memory.max") >> most) bytes = std::min(bytes, most);
    }
  }
  return bytes;
}

std::string HostName() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::filesystem::path UsersCacheFolder() {
  if (const std::optional<std::string> folder = EnvironmentValue("XDG_CACHE_HOME")) return *folder;
  return std::filesystem::path(EnvironmentValue("HOME").value_or(".")) / ".cache";
}

std::optional<std::string> EnvironmentValue(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::optional<int> TerminalColumns() {
  winsize size{};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return std::nullopt;
  return size.ws_col;
}

void CatchStopSignals() {
  struct sigaction action{};
  action.sa_handler = [](int) { stop_requested = true; };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

bool StopRequested() { return stop_requested; }

void PrepareToServe() {
  std::signal(SIGPIPE, SIG_IGN);
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

void ReuseFreedMemory() {
  constexpr int kMebibyte = 1024 * 1024;
  mallopt(M_MMAP_THRESHOLD, 32 * kMebibyte);
  mallopt(M_TRIM_THRESHOLD, 128 * kMebibyte);
  mallopt(M_ARENA_MAX, UsableCores());
}

void ReturnFreedMemory() { malloc_trim(0); }

void PreferHugePages(void* block, size_t bytes) {
  constexpr size_t kHugePage = size_t{2} << 20U;
  if (std::align(kHugePage, kHugePage, block, bytes) != nullptr) {
    madvise(block, bytes - bytes % kHugePage, MADV_HUGEPAGE);
  }
}

void FlushDenormalsToZero() {
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
}

}  // namespace bakefarm
