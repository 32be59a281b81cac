#pragma once

#include <sys/types.h>

#include <map>
#include <string>
#include <vector>

#include "tests/support/scratch.h"

namespace bakefarm {

struct Finished {
  int exit_code;  // Minus the signal, if one ended it.
  std::string messages;
  std::string output;
};

using Environment = std::map<std::string, std::string>;

// A program in a process of its own. It inherits no BAKEFARM_ variable, and finds bakefarm and the tools of
// .env on its PATH.
class Program {
 public:
  // bakefarm itself.
  explicit Program(std::vector<std::string> arguments, const Environment& environment = {})
      : Program(BAKEFARM_PROGRAM, std::move(arguments), environment) {}
  Program(const std::string& name, std::vector<std::string> arguments, const Environment& environment);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  pid_t Id() const { return pid_; }
  void Signal(int signal) const;
  // What it has written to standard error so far.
  std::string Messages() const;
  Finished Wait();

 private:
  Scratch scratch_;
  pid_t pid_ = 0;
};

}  // namespace bakefarm
