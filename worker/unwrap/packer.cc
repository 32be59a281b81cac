#include "worker/unwrap/packer.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>
#include <stdexcept>

#include "common/math/wide.h"

namespace bakefarm {
namespace {

constexpr int kWordBits = 64;
constexpr size_t kFewShapes = 400;  // With so few, the page's width matters, and trying several is cheap.

// Tests a shape at every position in a row at once, with a bit for each.
class PageBitmap {
 public:
  explicit PageBitmap(Int2 size)
      : size_(size), words_(CeilDiv(size.x, kWordBits)), fits_(words_), scratch_(2 * words_) {}

  // The first free position in reading order.
  std::optional<Int2> Place(const Shape& shape) {
    // Shapes of one size are much alike, so rows that refused the last one are not tried again.
    int& y = first_open_row_[{shape.size.x, shape.size.y}];
    for (; y + shape.size.y <= size_.y; ++y) {
      AddRows(y + shape.size.y);
      if (const std::optional<int> x = FirstFit(shape, y)) {
        for (const Shape::Run& run : shape.runs) Take(y + run.y, *x + run.begin, run.length);
        return Int2{*x, y};
      }
    }
    return std::nullopt;
  }

 private:
  std::span<uint64_t> Row(int y) { return std::span(free_).subspan(static_cast<size_t>(y) * words_, words_); }

  static void SetFirst(std::span<uint64_t> bits, int count) {
    for (uint64_t& word : bits) {
      word =
          count >= kWordBits ? ~uint64_t{0} : (uint64_t{1} << static_cast<unsigned>(std::max(count, 0))) - 1;
      count -= kWordBits;
    }
  }

  // Bit x of `into`, which may be the scratch row, survives if bit x + shift of that row is set. Returns
  // whether any did.
  bool KeepShifted(uint64_t* into, unsigned shift) const {
    const uint64_t* bits = &scratch_[shift / kWordBits];
    const unsigned offset = shift % kWordBits;
    uint64_t any = 0;
    for (size_t i = 0, count = words_; i < count; ++i) {
      any |= into[i] &= bits[i] >> offset | bits[i + 1] << 1U << (kWordBits - 1 - offset);
    }
    return any != 0;
  }

  void AddRows(int count) {
    for (int y = static_cast<int>(longest_.size()); y < count; ++y) {
      free_.resize(free_.size() + words_);
      SetFirst(Row(y), size_.x);
      longest_.push_back(size_.x);
    }
  }

  BAKEFARM_WIDE std::optional<int> FirstFit(const Shape& shape, int y) {
    if (std::ranges::any_of(shape.runs,
                            [&](const Shape::Run& run) { return run.length > longest_[y + run.y]; })) {
      return std::nullopt;
    }
    SetFirst(fits_, size_.x - shape.size.x + 1);
    for (const Shape::Run& run : shape.runs) {
      // By doubling, a bit comes to mean that the whole run is free from there.
      std::ranges::copy(Row(y + run.y), scratch_.begin());
      for (int known = 1; known < run.length; known *= 2) {
        if (!KeepShifted(scratch_.data(), std::min(known, run.length - known))) {
          longest_[y + run.y] = run.length - 1;
          return std::nullopt;
        }
      }
      if (!KeepShifted(fits_.data(), run.begin)) return std::nullopt;
    }
    const auto word = std::ranges::find_if(fits_, [](uint64_t bits) { return bits != 0; });
    return static_cast<int>(word - fits_.begin()) * kWordBits + std::countr_zero(*word);
  }

  void Take(int y, int begin, int length) {
    const std::span<uint64_t> row = Row(y);
    for (int x = begin; x < begin + length; ++x) {
      row[x / kWordBits] &= ~(uint64_t{1} << static_cast<unsigned>(x % kWordBits));
    }
  }

  Int2 size_;
  size_t words_;
  std::vector<uint64_t> free_;
  std::vector<int> longest_;  // For each row, a bound on its longest free run.
  absl::flat_hash_map<std::pair<int, int>, int> first_open_row_;
  std::vector<uint64_t> fits_;
  std::vector<uint64_t> scratch_;  // A row, and as many zeros to shift in.
};

struct FilledPage {
  std::vector<std::pair<uint32_t, Int2>> placed;
  std::vector<uint32_t> left_over;
  Int2 size;

  // Lower is better. The sides count a little, so that a page is not needlessly long.
  auto Cost() const { return std::pair(left_over.size(), size.x * size.y + 4 * (size.x + size.y)); }
};

FilledPage Fill(std::span<const Shape> shapes, std::span<const uint32_t> order, Int2 size) {
  PageBitmap bitmap(size);
  FilledPage page;
  for (const uint32_t index : order) {
    if (const std::optional<Int2> at = bitmap.Place(shapes[index])) {
      page.placed.emplace_back(index, *at);
      page.size = Max(page.size, *at + shapes[index].size);
    } else {
      page.left_over.push_back(index);
    }
  }
  return page;
}

FilledPage FillBest(std::span<const Shape> shapes, std::span<const uint32_t> order, int max_side) {
  double area = 0;
  int widest = 1;
  for (const uint32_t index : order) {
    for (const Shape::Run& run : shapes[index].runs) area += run.length;
    widest = std::max(widest, shapes[index].size.x);
  }
  const auto fill = [&](double width) {
    return Fill(shapes, order, {static_cast<int>(std::clamp<double>(width, widest, max_side)), max_side});
  };
  const double side = std::sqrt(area);
  if (side > 0.75 * max_side) return fill(max_side);
  FilledPage best = fill(1.05 * side);
  if (order.size() > kFewShapes && best.left_over.empty()) return best;
  for (const double width :
       {0.8 * side, 0.93 * side, 1.17 * side, 1.3 * side, 1.5 * side, 2.0 * widest, 1.0 * max_side}) {
    if (width == max_side && best.left_over.empty()) break;
    FilledPage trial = fill(width);
    if (trial.Cost() < best.Cost()) best = std::move(trial);
  }
  return best;
}

}  // namespace

Shape Shape::Rectangle(Int2 size) {
  Shape shape{.size = size};
  for (int y = 0; y < size.y; ++y) shape.runs.push_back({y, 0, size.x});
  return shape;
}

Shape Shape::Union(Int2 size, std::vector<Run> runs) {
  Shape shape{.size = size};
  std::ranges::sort(runs, {}, [](const Run& run) { return std::pair(run.y, run.begin); });
  for (const Run& run : runs) {
    Run* last = shape.runs.empty() ? nullptr : &shape.runs.back();
    if (last != nullptr && last->y == run.y && run.begin <= last->begin + last->length) {
      last->length = std::max(last->length, run.begin + run.length - last->begin);
    } else {
      shape.runs.push_back(run);
    }
  }
  return shape;
}

Shape Shape::InCells(const PackingRules& rules) const {
  const auto end_of = [&](int end) { return CeilDiv(end + 2 * rules.margin, rules.cell); };
  std::vector<Run> cells;
  for (const Run& run : runs) {
    const int begin = run.begin / rules.cell;
    for (int y = run.y / rules.cell; y < end_of(run.y + 1); ++y) {
      cells.push_back({y, begin, end_of(run.begin + run.length) - begin});
    }
  }
  return Union({end_of(size.x), end_of(size.y)}, std::move(cells));
}

Packing Pack(std::span<const Shape> shapes, int max_side) {
  std::vector<uint32_t> order(shapes.size());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::stable_sort(order, std::greater(),
                           [&](uint32_t i) { return std::pair(shapes[i].size.y, shapes[i].size.x); });

  Packing packing{.placements = std::vector<Placement>(shapes.size())};
  while (!order.empty()) {
    FilledPage page = FillBest(shapes, order, max_side);
    if (page.placed.empty()) throw std::logic_error("a shape is larger than a page");
    for (const auto& [index, offset] : page.placed) {
      packing.placements[index] = {static_cast<uint32_t>(packing.page_sizes.size()), offset};
    }
    packing.page_sizes.push_back(page.size);
    order = std::move(page.left_over);
  }
  return packing;
}

Packing PackCells(std::span<const Shape> shapes, int max_side, int cell) {
  Packing packing = Pack(shapes, max_side / cell);
  for (Placement& placement : packing.placements) placement.offset = placement.offset * cell;
  for (Int2& size : packing.page_sizes) size = size * cell;
  return packing;
}

}  // namespace bakefarm
