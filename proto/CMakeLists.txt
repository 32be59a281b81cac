add_library(bakefarm_proto STATIC)
target_link_libraries(bakefarm_proto PUBLIC protobuf::libprotobuf gRPC::grpc++)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
target_include_directories(bakefarm_proto SYSTEM PUBLIC ${generated})
target_compile_options(bakefarm_proto PRIVATE -O1 -w)
set(protoc protobuf::protoc -I ${PROJECT_SOURCE_DIR} -I ${Protobuf_DIR}/../../../include)

foreach(name checkpoint health job_api report settings tasks worker_api)
  set(outputs ${generated}/proto/${name}.pb.cc)
  set(plugin)
  if(name MATCHES "_api$")
    list(APPEND outputs ${generated}/proto/${name}.grpc.pb.cc)
    set(plugin --grpc_out=${generated} --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
  endif()
  list(TRANSFORM outputs REPLACE "cc$" "h" OUTPUT_VARIABLE headers)
  add_custom_command(
    OUTPUT ${outputs} ${headers}
    COMMAND ${protoc} --cpp_out=${generated} ${plugin} proto/${name}.proto
    DEPENDS ${name}.proto
    VERBATIM)
  target_sources(bakefarm_proto PRIVATE ${outputs})
endforeach()
