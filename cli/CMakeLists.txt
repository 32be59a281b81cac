bakefarm_add_layer(cli
  LAYERS coordinator worker
  SOURCES
    bake_command.cc
    commands.cc
    completion_command.cc
    display.cc
    dry_run.cc
    ending.cc
    export_command.cc
    farm_client.cc
    farm_commands.cc
    flags.cc
    probe_command.cc
    relight_command.cc
    scene_commands.cc
    service_commands.cc
    settings_file.cc
    view_command.cc
)
target_link_libraries(bakefarm_cli PRIVATE absl::log_initialize CLI11::CLI11 tomlplusplus::tomlplusplus)
# Nothing here needs speed, and CLI11 compiles far faster without it.
target_compile_options(bakefarm_cli PRIVATE -O0)

add_executable(bakefarm main.cc)
if(NOT BAKEFARM_SANITIZE)
  target_sources(bakefarm PRIVATE allocation.cc)
endif()
# The linker keeps the first copy of each template, which must not be an unoptimized one from here. These are
# named as files, as CMake would put the targets after the one that needs them.
target_link_libraries(bakefarm PRIVATE
  $<TARGET_FILE:bakefarm_coordinator> $<TARGET_FILE:bakefarm_worker> $<TARGET_FILE:bakefarm_gathering>
  $<TARGET_FILE:bakefarm_common> bakefarm_cli)
