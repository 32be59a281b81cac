#include "coordinator/density/density_stage.h"

#include "coordinator/density/grade_mesh.h"
#include "coordinator/density/measuring.h"
#include "coordinator/plan/density.h"
#include "coordinator/plan/packing_rules.h"

namespace bakefarm {
namespace {

constexpr int kMostLongRounds = 3;
// A round of so few cells costs little, and follows a shadow from one cell into the next.
constexpr size_t kCellsOfAShortRound = 4000;
constexpr int kMostRounds = 10;
// Cells are measured again once this share of the texels is planned far finer than they were measured.
constexpr double kGuessedShare = 0.25;
// However many texels are to spare, one of the finest must remove this much error.
constexpr double kLeastGain = 0.01;
constexpr double kDearestGain = 1e3;  // Of a uniform bake's texel.
constexpr double kPricePrecision = 1.01;
constexpr float kErrorOfBusyLight = 0.0005F;  // At a uniform bake's texel.
constexpr double kUniformFill = 0.7;
constexpr double kMostUniformShare = 0.8;  // Of the budget.
// The plan cannot foresee the packing, so it aims high, and the layout stage then shrinks it to fit.
constexpr double kOvershoot = 1.04;

// The texels that a chart needs along each side, beyond those that are read.
float PaddingFor(const Settings& settings) {
  const pb::PackingRules rules = PackingFor(settings);
  const int padding = settings.padding() + 2 * rules.margin_texels() + rules.cell_texels() / 2;
  return static_cast<float>(padding);
}

class DensityChooser {
 public:
  DensityChooser(Job& job, ImportedScene& world, const Regions& regions, const Settings& settings,
                 std::span<const uint32_t> meshes)
      : job_(job),
        world_(world),
        regions_(regions),
        settings_(settings),
        padding_(PaddingFor(settings)),
        subjects_(FindSubjects(world, regions, settings, meshes)) {}

  Density Run(const std::optional<Density>& frozen) && {
    density_ = frozen ? *frozen : Unpriced();
    PlantTrees(job_, world_, density_.unit_m, subjects_.automatic);
    for (int round = 1;; ++round) {
      MeasureWaitingCells(job_, regions_, subjects_.automatic);
      if (!frozen && round == 1) density_.darkness = FindDarkness(subjects_.automatic);
      TotalTrees();
      if (!frozen) FitBudget([&](const PlanTotals& totals) { return TypicalTexelM(totals); });
      if (round == kMostRounds || !RefineGuesses(round < kMostLongRounds)) break;
    }
    if (DropKeptUvs() && !frozen) {
      // The typical texel may be that of a sharp shadow, which a whole sheet of kept UVs cannot afford.
      const double affordable_m =
          std::sqrt(subjects_.uniform_m2 / kUniformFill / (kMostUniformShare * Budget()));
      FitBudget(
          [size_m = std::max(density_.texel_size_m, affordable_m)](const PlanTotals&) { return size_m; });
    }
    for (const Subject& subject : subjects_.automatic) Grade(subject);
    return density_;
  }

 private:
  Density Unpriced() const {
    const SceneMeasures measures = Measure(world_);
    const double unit_m = ChooseTexelSize(measures, settings_);
    return {.texel_size_m = unit_m,
            .unit_m = unit_m,
            .finest_m = std::min(FinestTexelM(measures), settings_.has_max_texels() ? unit_m / 4 : unit_m)};
  }

  TexelPlan PlanOf(const Subject& subject, const CellTree& tree, double price) const {
    // Where light varies on the sampled instances says little of where it does on the others.
    return {tree,
            {.price = static_cast<float>(price / Square(density_.unit_m)),
             .finest = static_cast<float>(density_.finest_m / density_.unit_m),
             .padding = padding_,
             .may_split = subject.unseen == 0}};
  }

  void TotalTrees() {
    busy_m2_ = 0;
    for (Subject& subject : subjects_.automatic) {
      CellTree tree = subject.tree.Load();
      tree.waiting.clear();
      tree.Total(static_cast<float>(density_.darkness), subject.unseen);
      for (const CellNode& node : tree.nodes) {
        if (node.IsLeaf() && node.errors.along[0][kOctaveOfUnit] + node.errors.along[1][kOctaveOfUnit] >
                                 kErrorOfBusyLight * node.area) {
          busy_m2_ += node.area * subject.copies * Square(density_.unit_m);
        }
      }
      subject.tree = Stored(tree);
    }
  }

  double TypicalTexelM(const PlanTotals& totals) const {
    return density_.unit_m * std::exp(std::min(0.0, totals.log_sizes / (totals.inner_texels + 1)));
  }

  double Budget() const { return TexelBudget(busy_m2_ + subjects_.uniform_m2, settings_); }

  // Finds the lowest price at which the texels fit, by bisection.
  template <typename TexelSize>
  void FitBudget(TexelSize texel_size_m) {
    const double budget = Budget();
    const auto fits = [&](double price) {
      PlanTotals totals;
      for (const Subject& subject : subjects_.automatic) {
        totals.Add(PlanOf(subject, subject.tree.Load(), price).Totals(), subject.copies);
      }
      density_.price = price;
      density_.texel_size_m = texel_size_m(totals);
      return totals.texels / kOvershoot +
                 subjects_.uniform_m2 / Square(density_.texel_size_m) / kUniformFill <=
             budget;
    };
    double low = kLeastGain * Square(density_.finest_m);
    double high = kDearestGain * Square(density_.unit_m);
    if (fits(low)) return;
    while (high > low * kPricePrecision) {
      const double middle = std::sqrt(low * high);
      (fits(middle) ? high : low) = middle;
    }
    fits(high);
  }

  struct Refinement {
    std::vector<Subject> subjects;
    size_t cells = 0;
    double share = 0;  // Of the planned texels.
  };

  // For the cells whose strips are at least twice as coarse as this many points to each planned texel.
  Refinement Refined(float points_to_a_texel) const {
    Refinement refined{subjects_.automatic};
    double texels = 0;
    for (Subject& subject : refined.subjects) {
      CellTree tree = subject.tree.Load();
      const TexelPlan plan = PlanOf(subject, tree, density_.price);
      texels += plan.Totals().texels * subject.copies;
      for (uint32_t i = 0, count = tree.nodes.size(); i < count; ++i) {
        const CellNode& node = tree.nodes[i];
        const float step = plan.TexelOf(i) / points_to_a_texel;
        if (!node.IsLeaf() || node.open_area == 0 || 2 * step > node.cell.step) continue;
        refined.share += node.open_area / Square(plan.TexelOf(i)) * subject.copies;
        tree.Refine(i, step);
      }
      subject.waiting_cells = tree.waiting.size();
      refined.cells += subject.waiting_cells * subject.sampled.size();
      if (!tree.waiting.empty()) subject.tree = Stored(tree);
    }
    refined.share /= std::max(texels, 1.0);
    return refined;
  }

  // Has cells measured again: closely if they are few, and otherwise only if many texels rest on a guess.
  bool RefineGuesses(bool may_take_long) {
    Refinement refined = Refined(2);
    if (refined.cells > kCellsOfAShortRound) {
      refined = Refined(1);
      if (refined.cells > kCellsOfAShortRound && (!may_take_long || refined.share <= kGuessedShare)) {
        return false;
      }
    }
    subjects_.automatic = std::move(refined.subjects);
    return refined.cells > 0;
  }

  bool DropKeptUvs() {
    std::vector<Subject>& subjects = subjects_.automatic;
    for (const auto& [index, sheet] : FindKeptUvs(job_, world_, settings_, density_.texel_size_m, subjects)) {
      // Their fill is known, so they count as the area that would take as many texels.
      subjects_.uniform_m2 +=
          sheet.x * sheet.y * kUniformFill * Square(density_.texel_size_m) * subjects[index].copies;
      subjects[index].mesh = kNone;
    }
    return std::erase_if(subjects, [](const Subject& subject) { return subject.mesh == kNone; }) > 0;
  }

  void Grade(const Subject& subject) {
    // An instance may be twice the size of the model.
    const float longest_texels =
        static_cast<float>(LargestChartFor(settings_)) * (subject.copies > 1 ? 0.45F : 0.9F);
    const CellTree tree = subject.tree.Load();
    StoredMesh& stored = world_.meshes[subject.mesh];
    Mesh mesh = stored.mesh.Load();
    MeshSource source = stored.source.Load();
    if (GradeMesh(subject.charts.Load(), tree, PlanOf(subject, tree, density_.price),
                  static_cast<float>(density_.texel_size_m / density_.unit_m), longest_texels, mesh,
                  source)) {
      stored = {mesh, source};
    }
  }

  Job& job_;
  ImportedScene& world_;
  const Regions& regions_;
  const Settings& settings_;
  float padding_;
  Subjects subjects_;
  Density density_;
  double busy_m2_ = 0;  // Where light is not flat.
};

}  // namespace

Density ChooseDensity(Job& job, ImportedScene& world, const Regions& regions, const Settings& settings,
                      std::span<const uint32_t> meshes, std::optional<Density> frozen) {
  return DensityChooser(job, world, regions, settings, meshes).Run(frozen);
}

}  // namespace bakefarm
