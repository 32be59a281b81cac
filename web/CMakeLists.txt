find_program(NODE_PROGRAM node REQUIRED)
find_program(NPM_PROGRAM npm REQUIRED)
cmake_path(GET NODE_PROGRAM PARENT_PATH node_folder)
set(with_node ${CMAKE_COMMAND} -E env --modify PATH=path_list_prepend:${node_folder} --)
set(node ${NODE_PROGRAM} --preserve-symlinks --preserve-symlinks-main)

# Node's tools look for packages above a source file. They run among links to the sources, so that the
# packages can stay in the build folder.
foreach(name bench build.ts package.json src tests tsconfig.json)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${name} ${CMAKE_CURRENT_BINARY_DIR}/${name} SYMBOLIC)
endforeach()

add_custom_command(
  OUTPUT packages.stamp
  COMMAND ${with_node} ${NPM_PROGRAM} install --ignore-scripts --no-audit --no-fund --no-package-lock --loglevel=error
  COMMAND ${CMAKE_COMMAND} -E touch packages.stamp
  DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/package.json
  COMMENT "Installing the packages of the web pages"
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*)
set(embedded ${PROJECT_BINARY_DIR}/generated/web/embedded.cc)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${node} build.ts ${embedded}
  DEPENDS packages.stamp ${CMAKE_CURRENT_SOURCE_DIR}/build.ts ${sources}
  COMMENT "Bundling the web pages"
  VERBATIM)
add_library(bakefarm_web STATIC ${embedded})
target_include_directories(bakefarm_web PRIVATE ${PROJECT_SOURCE_DIR})

set(tools ${CMAKE_CURRENT_BINARY_DIR}/node_modules/.bin)
add_custom_target(web_lint
  COMMAND ${with_node} ${tools}/tsc --project ${CMAKE_CURRENT_BINARY_DIR}
  COMMAND ${with_node} ${tools}/biome ci --error-on-warnings
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)
add_custom_target(web_format
  COMMAND ${with_node} ${tools}/biome check --write
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  VERBATIM)
add_dependencies(web_lint bakefarm_web)
add_dependencies(web_format bakefarm_web)

if(BUILD_TESTING)
  file(GLOB tests CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} tests/*.test.ts)
  foreach(test IN LISTS tests)
    cmake_path(GET test STEM name)
    add_test(NAME Web.${name} COMMAND ${node} ${test})
    set_tests_properties(Web.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT BAKEFARM_PROGRAM=$<TARGET_FILE:bakefarm>)
  endforeach()
endif()

foreach(name cost scale)
  add_custom_target(dashboard_${name}
    COMMAND ${CMAKE_COMMAND} -E env BAKEFARM_PROGRAM=$<TARGET_FILE:bakefarm> ${node} bench/${name}.ts ${PROJECT_SOURCE_DIR}
    USES_TERMINAL
    VERBATIM)
endforeach()
