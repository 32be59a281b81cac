bakefarm_add_layer(examples
  LAYERS coordinator
  SOURCES scene_builder.cc shapes.cc)

add_executable(write_gallery gallery.cc)
target_link_libraries(write_gallery PRIVATE bakefarm_examples)
