bakefarm_add_layer(common
  SOURCES
    blob/blob.cc
    image/image_codec.cc
    scene/mesh.cc
    scene/scene.cc
    system/files.cc
    system/process.cc
)
target_link_libraries(bakefarm_common
  PUBLIC absl::flat_hash_map absl::strings
  PRIVATE OpenImageIO::OpenImageIO ${XXHASH_LIBRARY})
