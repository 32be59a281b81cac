# Compiles the sources of each folder as one unit. Most of a build is spent on library headers, and so is
# most of a run of clang-tidy, so this makes both about three times as fast.
function(bakefarm_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "${target}_${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Adds the library of one top-level folder, which may include only itself and the LAYERS named.
#
# Every header is included by its path from the root, so one include directory would let any layer
# reach any other. Each layer therefore exports a directory of its own that holds just a link to it.
function(bakefarm_add_layer layer)
  cmake_parse_arguments(ARG "" "" "LAYERS;SOURCES" ${ARGN})
  set(exported ${PROJECT_BINARY_DIR}/layers/${layer})
  file(MAKE_DIRECTORY ${exported})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${layer} ${exported}/${layer} SYMBOLIC)
  add_library(bakefarm_${layer} STATIC ${ARG_SOURCES})
  bakefarm_compile_by_folder(bakefarm_${layer})
  target_include_directories(bakefarm_${layer} PUBLIC ${exported})
  list(TRANSFORM ARG_LAYERS PREPEND bakefarm_)
  target_link_libraries(bakefarm_${layer} PUBLIC ${ARG_LAYERS})
endfunction()
