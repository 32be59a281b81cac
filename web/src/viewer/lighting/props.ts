// Trees and props of the `vertex` output. They show their baked light, or else any other, dimmed by their
// directional ambient occlusion.

import {
  Box3,
  BufferAttribute,
  BufferGeometry,
  InterleavedBuffer,
  InterleavedBufferAttribute,
  type Mesh,
  type Object3D,
  Vector3,
} from "three";
import { type Bake, ownMeshes } from "../../loader/lightmap-loader.ts";
import { Chunks, record } from "./chunks.ts";
import type { Files } from "./files.ts";
import { SH_COUNT } from "./harmonics.ts";
import { INCOMING_GLSL, IncomingUniforms } from "./incoming-light.ts";
import type { Part } from "./part.ts";

const CLEARANCE_M = 0.05;

const VARYINGS = "varying vec3 vVertexLight, vOpen[3];";
const VERTEX_HEAD = `attribute vec3 vertexLight, open0, open1, open2;\n${VARYINGS}`;
const VERTEX_BODY = "vVertexLight = vertexLight; vOpen[0] = open0; vOpen[1] = open1; vOpen[2] = open2;";

const HEAD = /* glsl */ `
#define HAS_OPENNESS
${VARYINGS}
${INCOMING_GLSL}
uniform bool relit;

float openness(float[9] weights) {
  float sum = 0.0;
  for (int i = 0; i < 3; ++i) sum += dot(vOpen[i], vec3(weights[3 * i], weights[3 * i + 1], weights[3 * i + 2]));
  return saturate(sum);
}

float openToward(vec3 direction) { return openness(harmonics(direction, 1.0, 1.0)); }
`;

const BODY = /* glsl */ `
light = max(vVertexLight, 0.0);
if (relit) {
  light = softLight(bumped) * openness(harmonics(facing, 2.0 / 3.0, 0.25));
  for (int beam = 0; beam < beamCount; ++beam) light += beamLight(beam, bumped) * openToward(beamDirections[beam]);
}
`;

/** One vertex-lit instance. */
export class Prop {
  readonly meshes: Mesh[] = [];
  readonly light = new IncomingUniforms();
  readonly relit = { value: false };
  readonly part: Part = {
    name: "prop",
    uniforms: { ...this.light.uniforms, relit: this.relit },
    head: HEAD,
    body: BODY,
    vertexHead: VERTEX_HEAD,
    vertexBody: VERTEX_BODY,
  };
  /** Where to read the probes: just above it, as those within it have its shade already. */
  readonly top: Vector3;

  constructor(node: Object3D) {
    const box = new Box3().setFromObject(node);
    this.top = box.getCenter(new Vector3()).setY(box.max.y + CLEARANCE_M);
  }

  /** Instances go on sharing the rest of their vertices. */
  add(mesh: Mesh, light: Float32Array, open: Float32Array): void {
    const { index, attributes, morphAttributes, morphTargetsRelative } = mesh.geometry;
    const own = { index, attributes: { ...attributes }, morphAttributes, morphTargetsRelative };
    mesh.geometry = Object.assign(new BufferGeometry(), own);
    mesh.geometry.setAttribute("vertexLight", new BufferAttribute(light, 3));
    const bands = new InterleavedBuffer(open, SH_COUNT);
    for (const i of [0, 1, 2])
      mesh.geometry.setAttribute(`open${i}`, new InterleavedBufferAttribute(bands, 3, 3 * i));
    this.meshes.push(mesh);
  }
}

export async function loadProps(files: Files, names: string[], { gltfs }: Bake): Promise<Prop[]> {
  if (names.length === 0) return [];
  const scenes: Object3D[][] = await Promise.all(gltfs.map(({ parser }) => parser.getDependencies("node")));
  const nodes = new Set(scenes.flat());
  const props = new Map<Object3D, Prop>();
  const load = async (name: string) => {
    const chunks = new Chunks(name, "BFVX", await files.bytes(name));
    const primitives = chunks.integers("PRIM");
    for (let i = 0; i < primitives.length / 6; ++i) {
      const [nodeIndex = 0, primitive, first = 0, count = 0] = record(primitives, i, 6);
      const scene = chunks.integers("SCEN")[i] ?? 0;
      const node = scenes[scene]?.[nodeIndex];
      const isIt = (mesh: Mesh) => gltfs[scene]?.parser.associations.get(mesh)?.primitives === primitive;
      const mesh = node && ownMeshes(node, nodes).find(isIt);
      if (!node || mesh?.geometry.getAttribute("position").count !== count) {
        throw new Error(`${name} is of another scene. Bake it again`);
      }
      const values = (tag: string, size: number) =>
        chunks.floats(tag).subarray(first * size, (first + count) * size);
      const prop = props.get(node) ?? new Prop(node);
      prop.add(mesh, values("LITE", 3), values("OPEN", SH_COUNT));
      props.set(node, prop);
    }
  };
  await Promise.all(names.map(load));
  return [...props.values()];
}
