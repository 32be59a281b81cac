#include <cstdlib>

#include "common/errors.h"
#include "coordinator/lights/ies.h"

// Whatever parses must give a share from 0 to 1 in every direction.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace bakefarm;
  try {
    const LightProfile profile = ParseIes({reinterpret_cast<const char*>(data), size});
    if (!std::isfinite(profile.peak_cd)) std::abort();
    for (int i = 0; i < 27; ++i) {
      const Vec3 toward = (Int3{i % 3, i / 3 % 3, i / 9} - Int3::All(1)).As<float>();
      const float share = profile.Toward(Normalize(toward == Vec3{} ? Vec3{0.3F, -0.2F, -0.9F} : toward));
      if (!(share >= 0 && share <= 1.001F)) std::abort();
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is a right answer.
  }
  return 0;
}
