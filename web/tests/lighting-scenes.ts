// The floor of scenes.ts, with what the extra outputs need. Under each sun, a surface that faces it reads 1.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Quaternion, Vector3 } from "three";
import { scratch } from "./processes.ts";
import { WHITE, writeScene } from "./scenes.ts";

const [SUN, LANTERN] = [0, 1];
const [POLISHED, BUMPY] = [2, 3];
export const ROUGHNESS = 0.5;
/** One pixel, whose normal leans 30° toward −u. */
const NORMAL_MAP =
  "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGNwaHgHAAKyAa+DqXYHAAAAAElFTkSuQmCC";

const turn = (from: Vector3, to: Vector3) =>
  new Quaternion().setFromUnitVectors(from, to.normalize()).toArray();
const lamp = (light: number) => ({ extensions: { KHR_lights_punctual: { light } } });
const sun = (toSun: Vector3) => ({ rotation: turn(new Vector3(0, 0, 1), toSun), ...lamp(SUN) });

function writeFurnished(name: string, more: object[], floor: number[] = []): string {
  const file = join(scratch, writeScene(name, more));
  const gltf = JSON.parse(readFileSync(file, "utf8"));
  // u runs along +X.
  const uvs = Buffer.from(Float32Array.of(0, 0, 0, 1, 1, 1, 0, 0, 1, 1, 1, 0).buffer);
  gltf.buffers.push({
    uri: `data:application/octet-stream;base64,${uvs.toString("base64")}`,
    byteLength: uvs.length,
  });
  gltf.bufferViews.push({ buffer: 1, byteLength: uvs.length });
  gltf.accessors.push({ bufferView: 1, componentType: 5126, count: 6, type: "VEC2" });
  gltf.materials.push(
    { pbrMetallicRoughness: { roughnessFactor: ROUGHNESS } },
    { normalTexture: { index: 0 } },
  );
  for (const material of [POLISHED, BUMPY]) {
    gltf.meshes.push({ primitives: [{ attributes: { POSITION: 0, TEXCOORD_0: 1 }, material }] });
  }
  for (const [node, mesh] of floor.entries()) gltf.nodes[node].mesh = mesh;
  gltf.extensions.KHR_lights_punctual.lights = ["directional", "point"].map((type) => ({
    type,
    intensity: Math.PI,
  }));
  writeFileSync(file, JSON.stringify({ ...gltf, images: [{ uri: NORMAL_MAP }], textures: [{ source: 0 }] }));
  return name;
}

export const SUN_TILT = Math.PI / 9;

/** The west is bumpy and the east polished, under a sun that leans east. */
export function writeGlossy(): string {
  const toSun = new Vector3(Math.sin(SUN_TILT), Math.cos(SUN_TILT), 0);
  return writeFurnished("glossy.gltf", [sun(toSun)], [BUMPY, POLISHED, BUMPY, POLISHED]);
}

export const LANTERN_AT = new Vector3(-1, 0.9, 1);
export const PROP_AT = new Vector3(-1, 1, -1);

/** A sun overhead, a lantern in a group of its own, and a small vertex-lit square. */
export function writeOpen(): string {
  const prop = { mesh: WHITE, scale: [0.2, 0.2, 0.2], extras: { bakefarm_vertex_lit: true } };
  return writeFurnished("open.gltf", [
    sun(new Vector3(0, 1, 0)),
    { translation: LANTERN_AT.toArray(), extras: { bakefarm_group: "lantern" }, ...lamp(LANTERN) },
    { ...prop, translation: PROP_AT.toArray() },
  ]);
}

/** A wall 1 m high crosses the floor at x = 0.5 and faces west, where the sun and the lantern are. */
export function writeWalled(): string {
  const westward = turn(new Vector3(0, 1, 0), new Vector3(-1, 0, 0));
  return writeFurnished("walled.gltf", [
    sun(new Vector3(-1, 1, 0.3)),
    { translation: LANTERN_AT.toArray(), ...lamp(LANTERN) },
    { mesh: WHITE, translation: [0.5, 0.5, 0], rotation: westward, scale: [0.5, 1, 2] },
  ]);
}
