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
  target_include_directories(bakefarm_${layer} PUBLIC ${exported})
  list(TRANSFORM ARG_LAYERS PREPEND bakefarm_)
  target_link_libraries(bakefarm_${layer} PUBLIC ${ARG_LAYERS})
endfunction()
