// Scenes whose light is known. The floor is white and 4 m square, and a camera looks down on it, with -Z up.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "./processes.ts";

export const MARKUP = `<img src=x onerror="alert(1)"> & <b>'"`;

const TIP_DOWN = [-Math.SQRT1_2, 0, 0, Math.SQRT1_2];
const UPSIDE_DOWN = [1, 0, 0, 0];
export const WHITE = 0;
const BLACK = 1;

/** Its meshes are squares of 2 m that face up. The floor is four instances of one. */
export function writeScene(name: string, more: object[] = []): string {
  const corners = Float32Array.of(-1, 0, -1, -1, 0, 1, 1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0, -1);
  const nodes = [
    { name: "North west", mesh: WHITE, translation: [-1, 0, -1] },
    { name: MARKUP, mesh: WHITE, translation: [1, 0, -1] },
    { name: "South west", mesh: WHITE, translation: [-1, 0, 1] },
    { name: "South east", mesh: WHITE, translation: [1, 0, 1] },
    { camera: 0, translation: [0, 4, 0], rotation: TIP_DOWN },
    ...more,
  ];
  const data = `data:application/octet-stream;base64,${Buffer.from(corners.buffer).toString("base64")}`;
  const gltf = {
    asset: { version: "2.0" },
    scenes: [{ nodes: [...nodes.keys()] }],
    nodes,
    meshes: [WHITE, BLACK].map((material) => ({ primitives: [{ attributes: { POSITION: 0 }, material }] })),
    // The white one is glTF's default, a metal.
    materials: [{}, { pbrMetallicRoughness: { baseColorFactor: [0, 0, 0, 1] } }],
    accessors: [
      { bufferView: 0, componentType: 5126, count: 6, type: "VEC3", min: [-1, 0, -1], max: [1, 0, 1] },
    ],
    bufferViews: [{ buffer: 0, byteLength: corners.byteLength }],
    buffers: [{ uri: data, byteLength: corners.byteLength }],
    // The floor is as high as the view.
    cameras: [{ type: "perspective", perspective: { yfov: 2 * Math.atan(0.5), znear: 0.1 } }],
    extensionsUsed: ["KHR_lights_punctual"],
    extensions: { KHR_lights_punctual: { lights: [{ type: "directional", intensity: 100_000 * Math.PI }] } },
  };
  writeFileSync(join(scratch, name), JSON.stringify(gltf));
  return name;
}

/** What the floor reads under the sun of `SHADOWED`. It is more than a half float holds. */
export const SUNLIGHT = 100_000;

/** A sun overhead, and a shade over the square metre of the north-west corner. The camera sees through its back. */
export const SHADOWED = [
  { rotation: TIP_DOWN, extensions: { KHR_lights_punctual: { light: 0 } } },
  { name: "Shade", mesh: BLACK, translation: [-2, 1, -2], rotation: UPSIDE_DOWN },
];

export const QUICKLY = ["--texel-size", "0.125", "--quality", "preview", "--threads", "1"];
