import { DataTexture, type Material, Mesh, Texture } from "three";
import { type Bake, diffuseMaterial, LightmapLoader } from "../loader/lightmap-loader.ts";
import { authorization, jobPath } from "../shared/api.ts";
import { numberCharts } from "./charts.ts";
import { Files, once } from "./lighting/files.ts";
import { Lighting } from "./lighting/lighting.ts";
import type { Part } from "./lighting/part.ts";
import type { Wishes } from "./lighting/wishes.ts";
import { type ModeKey, modeOf } from "./modes.ts";
import { addModes, type BakeUniforms } from "./shading.ts";
import { medianLight } from "./texels.ts";

function whiteTexture(): Texture {
  return Object.assign(new DataTexture(new Uint8Array(4).fill(255)), { needsUpdate: true });
}

/** The file's material for each diffuse one. */
const originals = new WeakMap<Material, Material>();

function makeMaterial(original: Material): ReturnType<typeof diffuseMaterial> {
  const material = diffuseMaterial(original);
  originals.set(material, original);
  return material;
}

function newLoader(): LightmapLoader {
  const loader = new LightmapLoader().setRequestHeader(authorization());
  loader.makeMaterial = makeMaterial;
  // No KTX2 decoder is embedded, and one such normal map must not cost the whole scene.
  loader.gltfLoader.register(({ json }) => ({
    name: "KHR_texture_basisu",
    loadTexture: (index) =>
      json.textures[index].source === undefined && json.textures[index].extensions?.KHR_texture_basisu
        ? Promise.resolve(whiteTexture())
        : null,
  }));
  return loader;
}

/** A job's bake, with what the viewer's modes need of it. */
export class ShownBake {
  readonly bake: Bake;
  /** Absent for a plain bake, and for a draft. */
  lighting?: Lighting;
  readonly #job: string;
  readonly #files: Files;
  readonly #standInLight = { value: 1 };
  readonly #inspections: BakeUniforms["inspection"][];
  readonly #pageOf: Map<unknown, number>;
  readonly #loadInspections = once(() =>
    Promise.all(
      this.#inspections.map(async (uniform, page) => {
        uniform.value = await this.#files.png(this.bake.manifest.pages[page]?.inspection ?? "");
      }),
    ),
  );

  static async load(job: string): Promise<ShownBake> {
    const shown = new ShownBake(job, await newLoader().loadAsync(jobPath(job, "files/manifest.json")));
    await shown.#loadLighting();
    return shown;
  }

  private constructor(job: string, bake: Bake) {
    this.bake = bake;
    this.#job = job;
    this.#files = new Files(job);
    this.#inspections = bake.pages.map(() => ({ value: null }));
    this.#pageOf = new Map(bake.instances.flatMap(({ meshes, page }) => meshes.map((mesh) => [mesh, page])));
    bake.scene.traverse((object) => {
      if (!(object instanceof Mesh)) return;
      if (!this.#pageOf.has(object)) object.material = makeMaterial(object.material);
      this.#shade(object);
    });
    bake.scene.updateMatrixWorld(true);
    bake.scene.matrixWorldAutoUpdate = false;
    this.#measure();
  }

  get hasInspection(): boolean {
    return this.bake.manifest.pages.every((page) => page.inspection);
  }

  async reloadLight(): Promise<void> {
    await newLoader().reloadLight(this.bake, jobPath(this.#job, "files/manifest.json"));
    this.#measure();
    await this.#loadLighting();
  }

  /** Loads or works out what is needed, the first time. It returns the step that applies the wishes. */
  async prepare(mode: ModeKey, wishes: Wishes): Promise<(() => void) | undefined> {
    if (mode === "charts") {
      for (const { meshes } of this.bake.instances) {
        const primitives = meshes
          .map((mesh) => mesh.geometry)
          .filter((geometry) => geometry.hasAttribute("uv1"));
        if (primitives.some((geometry) => !geometry.hasAttribute("chart"))) numberCharts(primitives);
      }
    }
    if (modeOf(mode).needsInspection) await this.#loadInspections();
    return this.lighting?.prepare(wishes);
  }

  dispose(): void {
    this.lighting?.dispose();
    for (const { value } of this.#inspections) value?.dispose();
    this.bake.scene.traverse((object) => {
      if (!(object instanceof Mesh)) return;
      const material: Material = object.material;
      const textures = Object.values(material).filter((value) => value instanceof Texture);
      for (const resource of [object.geometry, material, ...textures]) resource.dispose();
    });
  }

  #measure(): void {
    this.#standInLight.value = (medianLight(this.bake.pages) ?? 1) * this.bake.manifest.intensity;
  }

  #shade(mesh: Mesh, parts?: Part[]): void {
    const inspection = this.#inspections[this.#pageOf.get(mesh) ?? -1] ?? { value: null };
    addModes(mesh.material as Material, { inspection, standInLight: this.#standInLight }, parts);
  }

  async #loadLighting(): Promise<void> {
    if (this.lighting) return;
    this.lighting = await Lighting.load(this.#files, this.bake);
    for (const [mesh, parts] of this.lighting?.dress(originals) ?? []) this.#shade(mesh, parts);
  }
}
