#pragma once

#include <prometheus/metric_family.h>

#include <map>
#include <string>
#include <vector>

#include "common/net/http_server.h"

namespace bakefarm {

// One answer to a scrape. Names get the prefix "bakefarm_".
class Metrics {
 public:
  void AddGauge(const std::string& name, const std::string& help, double value);
  void AddGauges(const std::string& name, const std::string& help, const std::string& label,
                 const std::map<std::string, double>& values);
  void AddCounter(const std::string& name, const std::string& help, uint64_t value);
  void AddHistogram(const std::string& name, const std::string& help, prometheus::ClientMetric histogram);

  HttpResponse Response() const;

 private:
  std::vector<prometheus::ClientMetric>& Add(const std::string& name, const std::string& help,
                                             prometheus::MetricType type);

  std::vector<prometheus::MetricFamily> families_;
};

}  // namespace bakefarm
