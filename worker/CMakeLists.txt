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
    geometry/holes.cc
    geometry/mapping.cc
    geometry/world.cc
    gpu/open_gpu.cc
    gpu/self_check.cc
    influence/influence.cc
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
    rays/bvh.cc
    rays/compact_bvh.cc
    rays/embree_rays.cc
    rays/octree.cc
    rays/octree_rays.cc
    rays/packed_octree.cc
    rays/wide_tree.cc
    service/blob_cache.cc
    service/task_runner.cc
    service/worker.cc
    trace/block_raster.cc
    trace/burial.cc
    trace/gather.cc
    trace/guide.cc
    trace/key_layers.cc
    trace/survey.cc
    trace/traced_scene.cc
    unwrap/adjacency.cc
    unwrap/authored_uvs.cc
    unwrap/charting.cc
    unwrap/flatten.cc
    unwrap/packer.cc
    unwrap/sheets.cc
    vertex/fit_vertices.cc
    vertex/sample_faces.cc
)
target_link_libraries(bakefarm_worker PUBLIC bakefarm_gathering PRIVATE embree OpenImageDenoise Qhull::qhull_r)

# What takes a block's samples, on either kind of hardware. It uses no library, so that bench_replay runs anywhere.
add_library(bakefarm_gathering STATIC
  gpu/emulated_device.cc
  gpu/gpu.cc
  lights/light_tree.cc
  rays/bvh_rays.cc
  trace/gatherer.cc
  trace/layer_sums.cc
  trace/path_batch.cc
  trace/sample_plan.cc
)
bakefarm_compile_by_folder(bakefarm_gathering)
target_include_directories(bakefarm_gathering PUBLIC ${PROJECT_BINARY_DIR}/layers/common ${PROJECT_BINARY_DIR}/layers/worker)
include(${PROJECT_SOURCE_DIR}/cmake/cuda.cmake)
bakefarm_add_cuda(bakefarm_gathering gpu/cuda_device.cu OTHERWISE gpu/no_cuda_device.cc)

# Open Image Denoise needs as much, and it makes rounding an instruction instead of a call. The limit would
# keep small helpers out of the inner loops, as a folder is one large unit.
foreach(target IN ITEMS bakefarm_worker bakefarm_gathering)
  target_compile_options(${target} PRIVATE -march=x86-64-v2 "$<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=200>")
endforeach()
