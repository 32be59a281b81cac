#include "cli/display.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <nlohmann/json.hpp>

#include "common/system/process.h"

namespace bakefarm {
namespace {

constexpr double kSecondsBetweenLines = 10;
constexpr int kWidestBar = 30;

StageRecord Total(const ProgressSnapshot& progress) {
  StageRecord total;
  for (const StageRecord& stage : progress.stages) {
    total.seconds += stage.seconds;
    total.rays += stage.rays;
  }
  return total;
}

std::string Duration(double seconds) {
  const auto whole = std::lround(seconds);
  if (seconds < 9.95) return std::format("{:.1f} s", seconds);
  if (whole < 60) return std::format("{} s", whole);
  if (whole < 3600) return std::format("{} min {} s", whole / 60, whole % 60);
  return std::format("{} h {} min", whole / 3600, whole % 3600 / 60);
}

std::string Counted(uint64_t count, std::string_view noun) {
  return std::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

double Millions(uint64_t count) { return static_cast<double>(count) / 1e6; }

std::string Status(const ProgressSnapshot& progress) {
  const StageRecord& stage = progress.stages.back();
  std::string status = std::format("{:3.0f}%  {:<12}", 100 * progress.fraction, stage.name);
  const StageRecord total = Total(progress);
  // A stage that has only just begun has no rate of its own yet.
  const StageRecord& timed = stage.seconds > 0.3 ? stage : total;
  if (const double rate = Millions(timed.rays) / timed.seconds; rate >= 0.1) {
    status += std::format("  {:.1f} Mrays/s", rate);
  }
  if (const double computed = progress.fraction - progress.reused_fraction; computed > 0.1) {
    status += std::format("  {} left", Duration(total.seconds * (1 - progress.fraction) / computed));
  }
  return status.erase(status.find_last_not_of(' ') + 1);
}

}  // namespace

std::string ProgressDisplay::Update(const ProgressSnapshot& progress) {
  // Until the import is over, the only line may have to be an error.
  if (progress.stages.size() < (columns_ ? 1 : 2)) return "";
  const std::string status = Status(progress);
  if (columns_) {
    constexpr int kStatusColumns = 56;
    const int width = std::clamp(*columns_ - kStatusColumns, 0, kWidestBar);
    const auto filled = static_cast<int>(progress.fraction * width);
    const std::string bar =
        width == 0 ? "" : std::format("[{}{}] ", std::string(filled, '='), std::string(width - filled, ' '));
    return "\r" + (bar + status).substr(0, *columns_ - 1) + "\x1b[K";
  }
  const double seconds = Total(progress).seconds;
  if (progress.stages.size() == stages_printed_ && seconds < last_line_seconds_ + kSecondsBetweenLines) {
    return "";
  }
  stages_printed_ = progress.stages.size();
  last_line_seconds_ = seconds;
  return status + "\n";
}

std::string Summary(const BakeRequest& request, const BakeReport& report, const ProgressSnapshot& progress) {
  const StageRecord total = Total(progress);
  std::string text = Printable(std::format("Baked {} into {} in {}", request.scene.string(),
                                           request.output.string(), Duration(total.seconds))) +
                     "\n";
  text += std::format("  scene   {}, {}\n", Counted(report.instances, "instance"),
                      Counted(report.triangles, "triangle"));
  text += std::format("  atlas   {}, {:.2f} megatexels of {:.3g} m, {} ({} buried)\n",
                      Counted(report.pages, "page"), Millions(report.texels), report.texel_size_m,
                      Counted(report.charts, "chart"), report.buried_charts);
  text += std::format("  light   {:.0f} samples a texel, {:.1f} million rays\n", report.samples_per_texel,
                      Millions(total.rays));
  text += std::format("  tasks   {} computed, {} from the checkpoint\n", progress.tasks_computed,
                      progress.tasks_reused);
  text += std::format("  memory  {:.0f} MiB at its peak\n",
                      static_cast<double>(PeakMemoryBytes()) / (1024 * 1024));
  for (const std::string& note : report.notes) text += Printable(note) + "\n";
  return text;
}

std::string StatsJson(const BakeReport& report, const ProgressSnapshot& progress) {
  nlohmann::ordered_json stats = {{"seconds", Total(progress).seconds},
                                  {"rays", Total(progress).rays},
                                  {"peak_memory_bytes", PeakMemoryBytes()},
                                  {"tasks_computed", progress.tasks_computed},
                                  {"tasks_reused", progress.tasks_reused},
                                  {"triangles", report.triangles},
                                  {"charts", report.charts},
                                  {"texels", report.texels},
                                  {"samples_per_texel", report.samples_per_texel}};
  for (const StageRecord& stage : progress.stages) {
    stats["stages"].push_back({{"name", stage.name}, {"seconds", stage.seconds}, {"rays", stage.rays}});
  }
  return stats.dump(1) + "\n";
}

std::string Printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return text;
}

}  // namespace bakefarm
