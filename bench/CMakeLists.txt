add_executable(bench_rays rays.cc)
target_link_libraries(bench_rays PRIVATE bakefarm_coordinator bakefarm_worker)

add_executable(bench_import import.cc)
target_link_libraries(bench_import PRIVATE assimp::assimp bakefarm_coordinator)

add_executable(bench_stream stream.cc)
target_link_libraries(bench_stream PRIVATE bakefarm_coordinator)

add_executable(bench_farm_load farm_load.cc)
target_link_libraries(bench_farm_load PRIVATE bakefarm_coordinator bakefarm_worker)

add_executable(bench_tilted_normals tilted_normals.cc ../tests/support/baked.cc)
target_include_directories(bench_tilted_normals PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_tilted_normals PRIVATE bakefarm_cli bakefarm_examples)

add_executable(bench_record gpu/record.cc)
target_include_directories(bench_record PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_record PRIVATE bakefarm_cli)
target_compile_options(bench_record PRIVATE -O0)

add_executable(bench_replay gpu/replay.cc)
target_include_directories(bench_replay PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_replay PRIVATE bakefarm_gathering)
target_link_options(bench_replay PRIVATE -static-libstdc++ -static-libgcc)
