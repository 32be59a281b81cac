#include "common/monitor/log.h"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <array>
#include <nlohmann/json.hpp>

namespace bakefarm {
namespace {

constexpr const char* kLoggerName = "bakefarm";

std::string Quoted(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

void StartLogging() {
  spdlog::stderr_logger_mt(kLoggerName)
      ->set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})", spdlog::pattern_time_type::utc);
}

void Log(Level level, std::string_view event,
         std::initializer_list<std::pair<std::string_view, std::string_view>> fields) {
  const std::shared_ptr<spdlog::logger> logger = spdlog::get(kLoggerName);
  if (!logger) return;
  std::string members = "\"event\":" + Quoted(event);
  for (const auto& [key, value] : fields) members += "," + Quoted(key) + ":" + Quoted(value);
  constexpr std::array kLevels = {spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  logger->log(kLevels[static_cast<size_t>(level)], members);
}

}  // namespace bakefarm
