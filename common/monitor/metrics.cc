#include "common/monitor/metrics.h"

#include <prometheus/text_serializer.h>

namespace bakefarm {

std::vector<prometheus::ClientMetric>& Metrics::Add(const std::string& name, const std::string& help,
                                                    prometheus::MetricType type) {
  return families_.emplace_back("bakefarm_" + name, help, type).metric;
}

void Metrics::AddGauge(const std::string& name, const std::string& help, double value) {
  Add(name, help, prometheus::MetricType::Gauge).push_back({.gauge = {value}});
}

void Metrics::AddGauges(const std::string& name, const std::string& help, const std::string& label,
                        const std::map<std::string, double>& values) {
  std::vector<prometheus::ClientMetric>& series = Add(name, help, prometheus::MetricType::Gauge);
  for (const auto& [key, value] : values) series.push_back({.label = {{label, key}}, .gauge = {value}});
}

void Metrics::AddCounter(const std::string& name, const std::string& help, uint64_t value) {
  Add(name, help, prometheus::MetricType::Counter).push_back({.counter = {static_cast<double>(value)}});
}

void Metrics::AddHistogram(const std::string& name, const std::string& help,
                           prometheus::ClientMetric histogram) {
  Add(name, help, prometheus::MetricType::Histogram).push_back(std::move(histogram));
}

HttpResponse Metrics::Response() const {
  return {.body = prometheus::TextSerializer().Serialize(families_), .type = "text/plain; version=0.0.4"};
}

}  // namespace bakefarm
