#include "coordinator/stages/unwrap_tasks.h"

#include "coordinator/plan/packing_rules.h"
#include "coordinator/plan/pieces.h"
#include "coordinator/stages/result_checks.h"

namespace bakefarm {

Ticket StartJudgingUvs(Job& job, const Settings& settings, const Mesh& mesh) {
  TaskRequest request;
  pb::AuthoredUvTask& task = *request.task.mutable_authored_uv();
  task.set_mesh(request.Attach(Encode(mesh)));
  task.set_page_size_texels(settings.page_size());
  task.set_keep_unsound(settings.lightmap_uvs() == v1::UVS_KEEP);
  *task.mutable_rules() = PackingFor(settings);
  request.Expect<AuthoredLayout>([count = mesh.triangles.size()](const AuthoredLayout& authored) {
    return !authored.fault.empty() || IsSound(authored.layout, count);
  });
  return job.Submit(std::move(request));
}

Unwrapping::Unwrapping(Job& job, const Mesh& mesh, int max_chart_texels)
    : triangle_count_(mesh.triangles.size()), pieces_(SplitForUnwrapping(mesh)) {
  for (const std::vector<uint32_t>& piece : pieces_) {
    TaskRequest request;
    pb::UnwrapTask& task = *request.task.mutable_unwrap();
    task.set_mesh(request.Attach(Encode(Submesh(mesh, piece))));
    task.set_max_chart_texels(max_chart_texels);
    request.Expect<Charts>([count = piece.size()](const Charts& charts) {
      return AreSound(charts.triangles, count, charts.sizes.size());
    });
    tickets_.push_back(job.Submit(std::move(request)));
  }
}

Charts Unwrapping::Await(Job& job) && {
  Charts all{.triangles = std::vector<ChartTriangle>(triangle_count_)};
  for (size_t p = 0; p < tickets_.size(); ++p) {
    auto piece = job.Await<Charts>(tickets_[p]);
    for (size_t t = 0; t < piece.triangles.size(); ++t) {
      if (piece.triangles[t].chart != kNone) piece.triangles[t].chart += all.sizes.size();
      all.triangles[pieces_[p][t]] = piece.triangles[t];
    }
    all.sizes.insert(all.sizes.end(), piece.sizes.begin(), piece.sizes.end());
  }
  return all;
}

}  // namespace bakefarm
