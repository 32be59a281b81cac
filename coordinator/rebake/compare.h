#pragma once

#include "common/space/edits.h"
#include "coordinator/rebake/fingerprint.h"

namespace bakefarm {

// How a scene differs from an earlier version of itself.
struct Comparison {
  struct Match {
    uint32_t earlier = kNone;  // An instance whose layout fits this one, if any.
    bool has_place = false;    // It is this one as it was, so its place on the pages is this one's too.
    bool untouched = false;    // Light cannot tell the two apart.
  };
  std::vector<Match> matches;  // For each instance that there is now.
  Edits edits;
};

// Instances are matched by content, so that a new name changes nothing, and the rest by id.
Comparison Compare(const Fingerprint& earlier, const Fingerprint& now);

}  // namespace bakefarm
