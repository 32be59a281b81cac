find_program(BAKEFARM_NVCC nvcc HINTS /usr/local/cuda/bin DOC "Set it to OFF to build without CUDA")
set(BAKEFARM_CUDA_ARCHITECTURE compute_75 CACHE STRING
  "For nvcc's -arch. The driver compiles a compute_NN for the card that it finds, at the first start")

# Compiles a CUDA source into a target where there is nvcc, and the OTHERWISE source where there is none.
#
# This is a command of its own, as CMake's CUDA language would give nvcc the C++ compiler's options, and give
# clang-tidy a unit that it cannot read.
function(bakefarm_add_cuda target source)
  cmake_parse_arguments(ARG "" "OTHERWISE" "" ${ARGN})
  if(NOT BAKEFARM_NVCC OR BAKEFARM_SANITIZE)
    message(STATUS "Building without CUDA")
    target_sources(${target} PRIVATE ${ARG_OTHERWISE})
    return()
  endif()
  set(CUDAToolkit_NVCC_EXECUTABLE ${BAKEFARM_NVCC})
  find_package(CUDAToolkit REQUIRED)
  cmake_path(GET source STEM name)
  # Fused arithmetic would let rays slip between triangles.
  add_custom_command(OUTPUT ${name}.o
    COMMAND ${BAKEFARM_NVCC} -std=c++20 -O3 -DNDEBUG --expt-relaxed-constexpr --fmad=false --ftz=true
            -Werror=all-warnings -arch=${BAKEFARM_CUDA_ARCHITECTURE} -ccbin ${CMAKE_CXX_COMPILER} -Xcompiler=-fPIC
            -I${PROJECT_SOURCE_DIR} -MD -MF ${name}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${name}.o
    DEPENDS ${source}
    DEPFILE ${name}.d)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  target_link_libraries(${target} PRIVATE CUDA::cudart_static)
endfunction()
