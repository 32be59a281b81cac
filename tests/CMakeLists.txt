find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

add_executable(bakefarm_tests)
target_sources(bakefarm_tests
  PRIVATE
    bake_test.cc
    checkpoint_test.cc
    closed_form_test.cc
    density/density_test.cc
    engines/engine_probes_test.cc
    engines/export_folder_test.cc
    engines/exported_lights_test.cc
    engines/lightmaps_test.cc
    farm/faults_test.cc
    farm/job_api_test.cc
    farm/queue_test.cc
    farm/scheduler_test.cc
    farm/security_test.cc
    farm/simulation_test.cc
    farm/sockets.cc
    farm/test_farm.cc
    farm/worker_test.cc
    finish/band_filter_test.cc
    formats/small_formats_test.cc
    gltf_test.cc
    gpu/gpu_test.cc
    import/check_test.cc
    import/convert_test.cc
    import/encodings_test.cc
    import/limits_test.cc
    import/settings_test.cc
    layers/directions_test.cc
    layers/mending_test.cc
    layers/relight_test.cc
    layers/sh_test.cc
    layers/shadowmask_test.cc
    lighting/ies_test.cc
    lighting/lamps_test.cc
    lighting/materials_test.cc
    lighting/objects_test.cc
    lighting/skies_test.cc
    lights_test.cc
    maths_test.cc
    probes/probes_test.cc
    probes/vertex_test.cc
    program_test.cc
    rays_test.cc
    streaming/cut_test.cc
    streaming/estimate_test.cc
    streaming/files_test.cc
    support/baked.cc
    support/program.cc
    unwrap_test.cc
    web/thumbnails_test.cc
    world/rebake_test.cc
    world/regions_test.cc
)
bakefarm_compile_by_folder(bakefarm_tests)
target_include_directories(bakefarm_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(bakefarm_tests PRIVATE bakefarm_cli bakefarm_examples GTest::gmock GTest::gtest_main)
# The tests' own code needs no speed, and compiles far faster without it.
target_compile_options(bakefarm_tests PRIVATE -O0)
target_compile_definitions(bakefarm_tests PRIVATE
  BAKEFARM_PROGRAM="$<TARGET_FILE:bakefarm>"
  BAKEFARM_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(bakefarm_tests bakefarm bench_record bench_replay)
gtest_discover_tests(bakefarm_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)

add_subdirectory(deploy)
