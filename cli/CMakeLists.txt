bakefarm_add_layer(cli
  LAYERS coordinator worker
  SOURCES
    display.cc
    flags.cc
    settings_file.cc
)
target_link_libraries(bakefarm_cli PRIVATE CLI11::CLI11 tomlplusplus::tomlplusplus)
target_compile_definitions(bakefarm_cli PRIVATE BAKEFARM_VERSION="${PROJECT_VERSION}")

add_executable(bakefarm main.cc)
target_link_libraries(bakefarm PRIVATE bakefarm_cli)
