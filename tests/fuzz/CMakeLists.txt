# Each target compiles only the sources that it reaches, which takes a fraction of the time of the layers.
add_custom_target(fuzzers)

function(bakefarm_add_fuzzer name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PROTOS;LIBRARIES" ${ARGN})
  list(TRANSFORM ARG_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB sources CONFIGURE_DEPENDS ${ARG_SOURCES})
  add_executable(fuzz_${name} ${name}_fuzzer.cc ${sources})
  set_target_properties(fuzz_${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/${name})
  file(MAKE_DIRECTORY ${generated})
  foreach(proto IN LISTS ARG_PROTOS)
    add_custom_command(
      OUTPUT ${generated}/proto/${proto}.pb.cc
      COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} -I ${Protobuf_DIR}/../../../include
              --cpp_out=${generated} proto/${proto}.proto
      DEPENDS ${PROJECT_SOURCE_DIR}/proto/${proto}.proto
      VERBATIM)
    target_sources(fuzz_${name} PRIVATE ${generated}/proto/${proto}.pb.cc)
    set_source_files_properties(${generated}/proto/${proto}.pb.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endforeach()
  target_include_directories(fuzz_${name} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(fuzz_${name} SYSTEM PRIVATE ${generated})
  target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz_${name} PRIVATE absl::strings fmt::fmt protobuf::libprotobuf ${ARG_LIBRARIES})
  add_dependencies(fuzzers fuzz_${name})
endfunction()

bakefarm_add_fuzzer(checkpoint
  SOURCES common/blob/blob.cc common/system/files.cc coordinator/checkpoint/segment.cc
  PROTOS checkpoint
  LIBRARIES ${XXHASH_LIBRARY})

bakefarm_add_fuzzer(ies SOURCES common/scene/light_profile.cc coordinator/lights/ies.cc)

bakefarm_add_fuzzer(gltf
  SOURCES common/blob/blob.cc common/image/*.cc common/scene/*.cc common/settings/*.cc common/system/files.cc
          coordinator/check/*.cc coordinator/gltf/*.cc coordinator/import/file_source.cc coordinator/lights/*.cc
          coordinator/objects/*.cc
  PROTOS report settings
  LIBRARIES absl::flat_hash_map absl::time draco::draco meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json
            OpenImageIO::OpenImageIO ${XXHASH_LIBRARY})
