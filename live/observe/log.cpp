#include "live/observe/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>

namespace stowage::live {
namespace {

spdlog::logger& json_logger() {
  static spdlog::logger logger = [] {
    spdlog::logger made("stowage", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})", spdlog::pattern_time_type::utc);
    return made;
  }();
  return logger;
}

// Without the braces, which the logger's pattern has.
std::string members_of(const JsonWriter& object) {
  const std::string json = object.str();
  return json.substr(1, json.size() - 2);
}

}  // namespace

void set_verbose(bool verbose) {
  json_logger().set_level(verbose ? spdlog::level::debug : spdlog::level::info);
}

bool is_verbose() { return json_logger().should_log(spdlog::level::debug); }

void log(Level level, std::string_view message, const JsonWriter& fields) {
  static constexpr std::array kLevels = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                         spdlog::level::err};
  std::string line = members_of(JsonWriter().add("msg", message));
  if (!fields.empty()) line.append(",").append(members_of(fields));
  json_logger().log(kLevels[static_cast<std::size_t>(level)], spdlog::string_view_t(line));
}

}  // namespace stowage::live
