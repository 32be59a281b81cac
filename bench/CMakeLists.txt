add_executable(bench_rays rays.cc)
target_link_libraries(bench_rays PRIVATE bakefarm_coordinator bakefarm_worker)

add_executable(bench_import import.cc)
target_link_libraries(bench_import PRIVATE assimp::assimp bakefarm_coordinator)

foreach(tool farm_load farm_trace)
  add_executable(bench_${tool} ${tool}.cc)
  target_link_libraries(bench_${tool} PRIVATE bakefarm_coordinator bakefarm_worker)
endforeach()
