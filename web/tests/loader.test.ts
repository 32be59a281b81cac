import assert from "node:assert/strict";
import { after, test } from "node:test";
import { BufferAttribute, BufferGeometry } from "three";
import { LightmapLoader } from "../src/loader/lightmap-loader.ts";
import { numberCharts } from "../src/viewer/charts.ts";
import { Program, run } from "./processes.ts";
import { QUICKLY, WHITE, writeScene } from "./scenes.ts";

// three.js reports its progress with this, which only browsers have.
Object.assign(globalThis, { ProgressEvent: Event });

const levels = [0, 1].map((level) => ({ name: `Roof_LOD${level}`, mesh: WHITE, translation: [9, 0, 0] }));
await run(["bake", writeScene("levels.gltf", levels), "-o", "levels", ...QUICKLY]);
const server = new Program(["view", "levels/manifest.json"]);
after(() => server.stop());
const bake = await new LightmapLoader().loadAsync(`${await server.url()}/jobs/0/files/manifest.json`);

test("instances share their geometry and their page, each with its own part of it", () => {
  const meshes = bake.instances.slice(0, 4).flatMap((instance) => instance.meshes);
  const distinct = (of: (mesh: (typeof meshes)[number]) => unknown) => new Set(meshes.map(of)).size;
  assert.equal(
    distinct((mesh) => mesh.geometry),
    1,
  );
  assert.equal(
    distinct((mesh) => mesh.material.lightMap?.source),
    1,
  );
  assert.equal(
    distinct((mesh) => mesh.material.lightMap?.offset.toArray().join()),
    4,
  );
});

test("only the finest level of detail shows", () => {
  assert.deepEqual(
    levels.map(({ name }) => bake.scene.getObjectByName(name)?.visible),
    [true, false],
  );
});

test("a chart is the triangles whose UVs meet, in any primitive", () => {
  const primitives = [
    [0, 0, 1, 0, 0, 1, 5, 5, 6, 5, 5, 6],
    [1, 1, 0, 1, 1, 0],
  ].map((uvs) => new BufferGeometry().setAttribute("uv1", new BufferAttribute(Float32Array.from(uvs), 2)));
  numberCharts(primitives);
  assert.deepEqual(
    primitives.map((geometry) => [...geometry.getAttribute("chart").array]),
    [
      [0, 0, 0, 1, 1, 1],
      [0, 0, 0],
    ],
  );
});
