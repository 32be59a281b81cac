#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "tests/support/scratch.h"

namespace bakefarm {

struct Finished {
  int exit_code;  // Minus the signal, if one ended it.
  std::string messages;
};

// The bakefarm program, running in a process of its own.
class Program {
 public:
  explicit Program(std::vector<std::string> arguments);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  void Signal(int signal) const;
  Finished Wait();

 private:
  Scratch scratch_;
  pid_t pid_ = 0;
};

}  // namespace bakefarm
