#pragma once

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

#include "common/atlas/layout.h"
#include "common/math/box.h"

namespace bakefarm {

inline constexpr int kBlockSide = 64;

// A square of texels: the unit of tracing.
struct Block {
  uint32_t page = 0;
  Rect rect;
};

// Numbers the blocks of an atlas, page by page and row by row.
class BlockIndex {
 public:
  explicit BlockIndex(std::span<const Page> pages) {
    for (uint32_t page = 0; page < pages.size(); ++page) {
      const Int2 size = pages[page].size;
      const Int2 counts{CeilDiv(size.x, kBlockSide), CeilDiv(size.y, kBlockSide)};
      pages_.push_back({static_cast<uint32_t>(blocks_.size()), counts});
      Rect{{}, counts}.ForEach([&](Int2 at) {
        blocks_.push_back({page, {at * kBlockSide, Min((at + Int2{1, 1}) * kBlockSide, size)}});
      });
    }
  }

  uint32_t Count() const { return blocks_.size(); }
  const Block& operator[](uint32_t block) const { return blocks_[block]; }

  // Visits the numbers of the blocks that a rectangle touches. It may reach past the page.
  template <typename Visit>
  void ForEachIn(uint32_t page, const Rect& rect, Visit visit) const {
    const PageBlocks& blocks = pages_[page];
    const Rect range{Max(rect.low, {}) / Int2{kBlockSide, kBlockSide},
                     {CeilDiv(rect.high.x, kBlockSide), CeilDiv(rect.high.y, kBlockSide)}};
    range.Clipped({{}, blocks.counts}).ForEach([&](Int2 at) {
      visit(blocks.first + at.y * blocks.counts.x + at.x);
    });
  }

  static auto Fields(auto& self) { return std::tie(self.pages_, self.blocks_); }

 private:
  struct PageBlocks {
    uint32_t first;
    Int2 counts;
  };

  std::vector<PageBlocks> pages_;
  std::vector<Block> blocks_;
};

}  // namespace bakefarm
