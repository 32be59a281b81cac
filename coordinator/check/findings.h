#pragma once

#include <map>
#include <string>

#include "proto/report.pb.h"

namespace bakefarm {

// What a scene's artist should know. Only the first few of each kind are kept, and the rest counted.
class Findings {
 public:
  static constexpr int kMostOfAKind = 8;

  // `object` is a node's path of names, or empty for the whole scene.
  void Add(const std::string& kind, const std::string& object, const std::string& message);
  void AddTo(v1::Report& report) const;

 private:
  struct Kind {
    std::vector<v1::Finding> kept;
    uint64_t count = 0;
  };

  std::map<std::string, Kind> kinds_;
};

}  // namespace bakefarm
