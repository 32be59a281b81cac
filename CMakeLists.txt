cmake_minimum_required(VERSION 3.29)
project(bakefarm VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Baseline x86-64 only: Embree and Open Image Denoise choose their wide code at run time. Nothing here
# changes a result, as fused or reordered arithmetic would.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
add_link_options(LINKER:--as-needed)

find_package(absl CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(embree 4 CONFIG REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenImageDenoise CONFIG REQUIRED)
find_package(OpenImageIO CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

include(CTest)
include(cmake/layers.cmake)

add_subdirectory(proto)
add_subdirectory(common)
add_subdirectory(worker)
add_subdirectory(coordinator)
add_subdirectory(cli)
add_subdirectory(examples)
add_subdirectory(bench)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
