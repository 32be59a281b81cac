#include "tests/support/program.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <utility>

#include "common/system/files.h"
#include "common/system/process.h"

namespace bakefarm {
namespace {

// env(1) sets the variables, searches the new PATH, and then becomes the program.
std::vector<std::string> ThroughEnv(const std::string& name, const Environment& environment) {
  std::vector<std::string> words = {"env"};
  for (const char* const* entry = environ; *entry != nullptr; ++entry) {
    if (const std::string text = *entry; text.starts_with("BAKEFARM_")) {
      words.push_back("--unset=" + text.substr(0, text.find('=')));
    }
  }
  words.push_back(fmt::format("PATH={}:{}/.env/bin:{}",
                              std::filesystem::path(BAKEFARM_PROGRAM).parent_path().string(),
                              BAKEFARM_SOURCE_DIR, EnvironmentValue("PATH").value_or("")));
  for (const auto& [variable, value] : environment) words.push_back(fmt::format("{}={}", variable, value));
  words.push_back(name);
  return words;
}

}  // namespace

Program::Program(const std::string& name, std::vector<std::string> arguments,
                 const Environment& environment) {
  const std::vector<std::string> prefix = ThroughEnv(name, environment);
  arguments.insert(arguments.begin(), prefix.begin(), prefix.end());
  std::vector<char*> argv(arguments.size() + 1);
  for (size_t i = 0; i < arguments.size(); ++i) argv[i] = arguments[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (scratch_ / "output").c_str(), O_WRONLY | O_CREAT,
                                   0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (scratch_ / "messages").c_str(),
                                   O_WRONLY | O_CREAT, 0600);
  const int error = posix_spawnp(&pid_, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), name);
}

Program::~Program() {
  if (pid_ == 0) return;
  Signal(SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Program::Signal(int signal) const {
  if (pid_ != 0) kill(pid_, signal);
}

std::string Program::Messages() const { return ReadFile(scratch_ / "messages"); }

Finished Program::Wait() {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), Messages(),
          ReadFile(scratch_ / "output")};
}

}  // namespace bakefarm
