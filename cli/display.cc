#include "cli/display.h"

#include <fmt/format.h>
#include <google/protobuf/json/json.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <nlohmann/json.hpp>

#include "common/system/process.h"
#include "coordinator/schedule/progress.h"

namespace bakefarm {
namespace {

constexpr double kSecondsBetweenLines = 10;
constexpr int kWidestBar = 30;

double Millions(uint64_t count) { return static_cast<double>(count) / 1e6; }

std::string Status(const v1::Progress& progress) {
  const v1::Progress::Stage& stage = *progress.stages().rbegin();
  std::string status = fmt::format("{:3.0f}%  {:<12}", 100 * progress.fraction(), Printable(stage.name()));
  // A stage that has only just begun has no rate of its own yet.
  const v1::Progress::Stage timed = stage.seconds() > 0.3 ? stage : Total(progress);
  if (const double rate = Millions(timed.rays()) / timed.seconds(); rate >= 0.1) {
    status += fmt::format("  {:.1f} Mrays/s", rate);
  }
  if (progress.has_seconds_left()) status += fmt::format("  {} left", DurationText(progress.seconds_left()));
  return status.erase(status.find_last_not_of(' ') + 1);
}

}  // namespace

ProgressDisplay::ProgressDisplay(bool quiet) : quiet_(quiet), columns_(TerminalColumns()) {}

void ProgressDisplay::Update(const v1::Progress& progress) {
  // Until the import is over, the only line may have to be an error.
  if (quiet_ || progress.stages_size() < (columns_ ? 1 : 2)) return;
  const std::string status = Status(progress);
  if (columns_) {
    constexpr int kStatusColumns = 56;
    const int width = std::clamp(*columns_ - kStatusColumns, 0, kWidestBar);
    const int filled = std::clamp(static_cast<int>(progress.fraction() * width), 0, width);
    const std::string bar =
        width == 0 ? "" : fmt::format("[{}{}] ", std::string(filled, '='), std::string(width - filled, ' '));
    std::cerr << "\r" + (bar + status).substr(0, *columns_ - 1) + "\x1b[K";
    return;
  }
  const double seconds = Total(progress).seconds();
  if (progress.stages_size() == stages_printed_ && seconds < last_line_seconds_ + kSecondsBetweenLines) {
    return;
  }
  stages_printed_ = progress.stages_size();
  last_line_seconds_ = seconds;
  std::cerr << status + "\n";
}

void ProgressDisplay::Say(const std::string& line) {
  if (std::exchange(last_said_, line) == line || quiet_ || line.empty()) return;
  Clear();
  std::cerr << Printable(line) + "\n";
}

void ProgressDisplay::Clear() const {
  if (!quiet_ && columns_) std::cerr << "\r\x1b[K";
}

std::string Summary(const v1::Report& report, const v1::Progress& progress) {
  return fmt::format("  scene   {}, {}\n", Counted(report.instances(), "instance"),
                     Counted(report.triangles(), "triangle")) +
         fmt::format("  atlas   {}, {:.2f} megatexels of {:.3g} m, {} ({} buried)\n",
                     Counted(report.pages(), "page"), Millions(report.texels()), report.texel_size_m(),
                     Counted(report.charts(), "chart"), report.buried_charts()) +
         fmt::format("  light   {:.0f} samples a texel, {:.1f} million rays\n", report.samples_per_texel(),
                     Millions(Total(progress).rays())) +
         fmt::format("  tasks   {} computed, {} from the checkpoint\n", progress.tasks_computed(),
                     progress.tasks_reused());
}

std::string Remarks(const v1::Report& report) {
  std::string text;
  for (const std::string& note : report.notes()) text += Printable(note) + "\n";
  for (const v1::Finding& finding : report.findings()) {
    text += Printable(fmt::format("Warning: {}{}{}", finding.object(), finding.object().empty() ? "" : ": ",
                                  finding.message())) +
            "\n";
  }
  return text;
}

std::string StatsJson(const v1::Report& report, const v1::Progress& progress) {
  nlohmann::ordered_json stats = {{"seconds", Total(progress).seconds()},
                                  {"rays", Total(progress).rays()},
                                  {"peak_memory_bytes", PeakMemoryBytes()},
                                  {"tasks_computed", progress.tasks_computed()},
                                  {"tasks_reused", progress.tasks_reused()},
                                  {"triangles", report.triangles()},
                                  {"charts", report.charts()},
                                  {"texels", report.texels()},
                                  {"samples_per_texel", report.samples_per_texel()},
                                  {"noise", progress.noise()},
                                  {"stages", nlohmann::ordered_json::array()}};
  for (const v1::Progress::Stage& stage : progress.stages()) {
    stats["stages"].push_back({{"name", stage.name()}, {"seconds", stage.seconds()}, {"rays", stage.rays()}});
  }
  return stats.dump(1) + "\n";
}

bool IsStatsJson(std::string_view text) {
  return nlohmann::json::parse(text, nullptr, false).contains("tasks_computed");
}

std::string JsonLine(const google::protobuf::Message& message) {
  std::string text;
  const absl::Status status = google::protobuf::json::MessageToJsonString(
      message, &text, {.always_print_fields_with_no_presence = true, .preserve_proto_field_names = true});
  if (!status.ok()) throw std::runtime_error(status.ToString());
  return text + "\n";
}

std::string Table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths(rows.at(0).size());
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) text += fmt::format("{:<{}}", Printable(row[i]), widths[i] + 2);
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

std::string Counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string DurationText(double seconds) {
  const auto whole = std::lround(seconds);
  if (seconds < 9.95) return fmt::format("{:.1f} s", seconds);
  if (whole < 60) return fmt::format("{} s", whole);
  if (whole < 3600) return fmt::format("{} min {} s", whole / 60, whole % 60);
  return fmt::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

std::string Printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return text;
}

}  // namespace bakefarm
