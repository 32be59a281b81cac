#include "worker/trace/first_bounces.h"

#include "common/math/wide.h"
#include "common/sampling/sobol.h"
#include "common/sampling/warp.h"

namespace bakefarm {

BAKEFARM_WIDE void FirstBounces::Draw(uint32_t seed, uint32_t first_index, uint32_t count, uint32_t dimension,
                                      const Guide* guide) {
  squares.resize(count);
  directions.resize(count);
  weights.assign(count, 1);
  for (uint32_t i = 0; i < count; ++i) squares[i] = SobolPoint(seed, first_index + i).Pair(dimension);
  if (guide != nullptr) {
    for (uint32_t i = 0; i < count; ++i) {
      const Guide::Sample guided = guide->Warp(squares[i]);
      squares[i] = guided.u;
      weights[i] = guided.weight;
    }
  }
  for (uint32_t i = 0; i < count; ++i) directions[i] = SampleCosineHemisphere(squares[i]);
}

}  // namespace bakefarm
