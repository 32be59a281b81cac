import { DataTexture, type Material, Mesh, NearestFilter, Texture } from "three";
import { type Bake, diffuseMaterial, LightmapLoader } from "../loader/lightmap-loader.ts";
import { authorization, jobPath, request } from "../shared/api.ts";
import { numberCharts } from "./charts.ts";
import { type ModeKey, modeOf } from "./modes.ts";
import { addModes, type BakeUniforms } from "./shading.ts";
import { medianLight } from "./texels.ts";

function whiteTexture(): Texture {
  return Object.assign(new DataTexture(new Uint8Array(4).fill(255)), { needsUpdate: true });
}

function newLoader(): LightmapLoader {
  const loader = new LightmapLoader().setRequestHeader(authorization());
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
  readonly #job: string;
  readonly #standInLight = { value: 1 };
  readonly #inspections: BakeUniforms["inspection"][];
  #inspectionLoad?: Promise<unknown>;

  static async load(job: string): Promise<ShownBake> {
    return new ShownBake(job, await newLoader().loadAsync(jobPath(job, "files/manifest.json")));
  }

  private constructor(job: string, bake: Bake) {
    this.bake = bake;
    this.#job = job;
    this.#inspections = bake.pages.map(() => ({ value: null }));
    const pageOf = new Map<unknown, number>(
      bake.instances.flatMap(({ meshes, page }) => meshes.map((mesh) => [mesh, page])),
    );
    bake.scene.traverse((object) => {
      if (!(object instanceof Mesh)) return;
      if (!pageOf.has(object)) object.material = diffuseMaterial(object.material);
      const inspection = this.#inspections[pageOf.get(object) ?? -1] ?? { value: null };
      addModes(object.material, { inspection, standInLight: this.#standInLight });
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
  }

  /** Loads or works out what a mode needs, the first time. */
  async prepare(mode: ModeKey): Promise<void> {
    if (mode === "charts") {
      for (const { meshes } of this.bake.instances) {
        const primitives = meshes
          .map((mesh) => mesh.geometry)
          .filter((geometry) => geometry.hasAttribute("uv1"));
        if (primitives.some((geometry) => !geometry.hasAttribute("chart"))) numberCharts(primitives);
      }
    }
    if (!modeOf(mode).needsInspection) return;
    this.#inspectionLoad ??= Promise.all(
      this.#inspections.map(async (uniform, page) => {
        uniform.value = await this.#loadInspection(this.bake.manifest.pages[page]?.inspection ?? "");
      }),
    );
    await this.#inspectionLoad.catch((error: unknown) => {
      this.#inspectionLoad = undefined;
      throw error;
    });
  }

  dispose(): void {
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

  async #loadInspection(name: string): Promise<Texture> {
    const file = await (await request(jobPath(this.#job, `files/${encodeURIComponent(name)}`))).blob();
    // Its channels are data, which the browser must leave alone.
    const texture = new Texture(
      await createImageBitmap(file, { premultiplyAlpha: "none", colorSpaceConversion: "none" }),
    );
    return Object.assign(texture, {
      flipY: false,
      generateMipmaps: false,
      minFilter: NearestFilter,
      needsUpdate: true,
    });
  }
}
