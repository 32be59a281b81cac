#include "common/vertex/vertex_light.h"

#include "common/blob/chunk_file.h"

namespace bakefarm {
namespace {

constexpr std::string_view kVertexMagic = "BFVX";

}  // namespace

VertexLight VertexLight::Read(std::string_view file) {
  const ChunkReader reader(kVertexMagic, file);
  VertexLight light{reader.Read<Primitive>("PRIM"), reader.Read<uint32_t>("SCEN"),
                    std::string(reader.Bytes("NAME")),
                    std::vector<VertexValue>(reader.Bytes("LITE").size() / sizeof(Rgb))};
  reader.Read("LITE", light.values, &VertexValue::light);
  reader.Read("OPEN", light.values, &VertexValue::open);
  ChunkReader::Require(light.scenes.size() == light.primitives.size(), "SCEN");
  for (const Primitive& primitive : light.primitives) {
    ChunkReader::Require(size_t{primitive.first} + primitive.count <= light.values.size() &&
                             size_t{primitive.id_start} + primitive.id_length <= light.ids.size(),
                         "PRIM");
  }
  return light;
}

std::string VertexLight::Write() const {
  ChunkWriter writer(kVertexMagic);
  writer.Add("PRIM", primitives);
  writer.Add("SCEN", scenes);
  writer.AddBytes("NAME", ids);
  writer.Add("LITE", values, &VertexValue::light);
  writer.Add("OPEN", values, &VertexValue::open);
  return std::move(writer).Take();
}

}  // namespace bakefarm
