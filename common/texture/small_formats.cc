#include "common/texture/small_formats.h"

#include "common/texture/bc6h.h"
#include "common/texture/containers.h"
#include "common/texture/shared_scale.h"

namespace bakefarm {

std::string EncodeSmall(MipLevel page, v1::Format format, int mips, float intensity) {
  if (format == v1::FORMAT_RGBM_PNG) return EncodePng(PackRgbm(page.light, RgbmRange(page)));
  for (Rgb& texel : page.light.cells) texel = texel / intensity;
  const Int2 size = page.light.Size();
  std::vector<std::string> levels;
  for (MipLevel& level : MakeMips(std::move(page), mips)) {
    if (IsBc6h(format)) FillBlockGutters(level);
    levels.push_back(IsBc6h(format) ? CompressBc6h(level) : PackRgb9e5(level.light.cells));
  }
  if (format == v1::FORMAT_BC6H_DDS) return WriteBc6hDds(size, levels);
  return WriteKtx2(IsBc6h(format) ? TexelFormat::kBc6h : TexelFormat::kRgb9e5, size, 0, levels);
}

}  // namespace bakefarm
