bakefarm_add_layer(common
  LAYERS proto
  SOURCES
    atlas/density_cells.cc
    blob/blob.cc
    blob/chunk_file.cc
    blob/sha256.cc
    blob/stored_blob.cc
    image/image_codec.cc
    monitor/log.cc
    monitor/metrics.cc
    net/address.cc
    net/http_server.cc
    net/link.cc
    net/security.cc
    probes/probe.cc
    probes/probe_lookup.cc
    probes/probe_transfer.cc
    probes/probe_volume.cc
    scene/mesh.cc
    scene/scene.cc
    settings/describe.cc
    settings/schema.cc
    settings/settings.cc
    settings/values.cc
    system/files.cc
    system/process.cc
    texture/bc6h.cc
    texture/bc6h_block.cc
    texture/bc6h_search.cc
    texture/containers.cc
    texture/mips.cc
    texture/shared_scale.cc
    texture/small_formats.cc
    vertex/vertex_light.cc
)
target_link_libraries(bakefarm_common
  PUBLIC absl::flat_hash_map absl::strings absl::time fmt::fmt prometheus-cpp::core
  PRIVATE httplib::httplib nlohmann_json::nlohmann_json OpenImageIO::OpenImageIO OpenSSL::Crypto spdlog::spdlog
          ${XXHASH_LIBRARY})
target_compile_options(bakefarm_common PRIVATE -O2)
# cpp-httplib resolves names with getaddrinfo_a(), which is in libanl before glibc 2.34.
target_link_libraries(bakefarm_common PRIVATE anl)
