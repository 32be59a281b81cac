bakefarm_add_layer(worker
  LAYERS common proto
  SOURCES
    density/measure_cells.cc
    density/strip.cc
    finish/band_filter.cc
    finish/denoise.cc
    finish/finish.cc
    finish/layer_files.cc
    finish/seams.cc
    geometry/box_tree.cc
    geometry/coarsen.cc
    geometry/edge_match.cc
    geometry/mapping.cc
    geometry/world.cc
    influence/influence.cc
    lights/lamps.cc
    lights/light_tree.cc
    lights/lights.cc
    lights/sky.cc
    preview/render.cc
    preview/viewpoint.cc
    probes/bricks.cc
    probes/cell_pieces.cc
    probes/lattice.cc
    probes/polygon.cc
    probes/probe_light.cc
    probes/tetrahedra.cc
    probes/transfer.cc
    rays/embree_rays.cc
    rays/octree.cc
    rays/octree_rays.cc
    rays/packed_octree.cc
    service/blob_cache.cc
    service/task_runner.cc
    service/worker.cc
    trace/block_raster.cc
    trace/burial.cc
    trace/first_bounces.cc
    trace/gather.cc
    trace/guide.cc
    trace/key_layers.cc
    trace/layer_sums.cc
    trace/sample_plan.cc
    trace/survey.cc
    unwrap/adjacency.cc
    unwrap/authored_uvs.cc
    unwrap/charting.cc
    unwrap/flatten.cc
    unwrap/packer.cc
    unwrap/sheets.cc
    vertex/fit_vertices.cc
    vertex/sample_faces.cc
)
# Open Image Denoise needs as much, and it makes rounding an instruction instead of a call. The limit would
# keep small helpers out of the inner loops, as a folder is one large unit.
target_compile_options(bakefarm_worker PRIVATE -march=x86-64-v2 "$<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=200>")
target_link_libraries(bakefarm_worker PRIVATE embree OpenImageDenoise Qhull::qhull_r)
