#pragma once

#include <optional>
#include <string>
#include <vector>

#include "proto/job_api.pb.h"

namespace bakefarm {

// Shows progress on standard error: a bar on a terminal, and otherwise a plain line now and then.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(bool quiet);

  void Update(const v1::Progress& progress);
  // Prints a line above the bar, unless it printed the same one last.
  void Say(const std::string& line);
  // Takes the bar away.
  void Clear() const;

 private:
  bool quiet_;
  std::optional<int> columns_;
  int stages_printed_ = 0;
  double last_line_seconds_ = 0;
  std::string last_said_;
};

// The lines that follow "Baked ...".
std::string Summary(const v1::Report& report, const v1::Progress& progress);
// Each note and finding, on a line of its own.
std::string Remarks(const v1::Report& report);
std::string StatsJson(const v1::Report& report, const v1::Progress& progress);
bool IsStatsJson(std::string_view text);
std::string JsonLine(const google::protobuf::Message& message);

// Aligns columns. The first row is the heading.
std::string Table(const std::vector<std::vector<std::string>>& rows);
std::string Counted(uint64_t count, std::string_view noun);
std::string DurationText(double seconds);
// Control characters in a name from a scene must not drive the user's terminal.
std::string Printable(std::string text);

}  // namespace bakefarm
