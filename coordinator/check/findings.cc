#include "coordinator/check/findings.h"

#include <fmt/format.h>

#include "common/text/utf8.h"

namespace bakefarm {

void Findings::Add(const std::string& kind, const std::string& object, const std::string& message) {
  Kind& known = kinds_[kind];
  if (++known.count > kMostOfAKind) return;
  v1::Finding& finding = known.kept.emplace_back();
  finding.set_kind(kind);
  finding.set_object(ValidUtf8(object));
  finding.set_message(ValidUtf8(message));
}

void Findings::AddTo(v1::Report& report) const {
  for (const auto& [name, kind] : kinds_) {
    report.mutable_findings()->Add(kind.kept.begin(), kind.kept.end());
    if (kind.count == kind.kept.size()) continue;
    v1::Finding& rest = *report.add_findings();
    rest.set_kind(name);
    rest.set_message(fmt::format("{} more like that ({}).", kind.count - kind.kept.size(), name));
  }
}

}  // namespace bakefarm
