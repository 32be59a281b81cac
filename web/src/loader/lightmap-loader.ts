// Loads a bakefarm output folder into three.js. It needs nothing but three; docs/viewer.md shows its use.

import {
  DataTexture,
  FileLoader,
  Group,
  HalfFloatType,
  Light,
  LinearFilter,
  Loader,
  LoaderUtils,
  type Material,
  Mesh,
  MeshLambertMaterial,
  type MeshPhysicalMaterial,
  type Object3D,
  RGBAFormat,
} from "three";
import { EXRLoader } from "three/addons/loaders/EXRLoader.js";
import { type GLTF, GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

export interface Manifest {
  format: number;
  scenes: string[];
  intensity: number;
  /** Where preview.png was taken from. */
  camera?: Record<"position" | "forward" | "up", [number, number, number]> & { yfov: number };
  pages: { size: [number, number]; lightmap: string; inspection?: string }[];
  instances: {
    id: string;
    scene: number;
    node: number;
    lightmap_index: number;
    scale_offset: [number, number, number, number];
  }[];
}

export type LitMaterial = Material & Pick<MeshLambertMaterial, "lightMap" | "lightMapIntensity">;

export interface Instance {
  id: string;
  /** An index into `Bake.pages`. */
  page: number;
  /** One for each primitive. Each has a material of its own, and shares its geometry as the file does. */
  meshes: Mesh<Mesh["geometry"], LitMaterial>[];
}

export interface Bake {
  /** Add this to your scene. The files' lights are in it, but hidden, as their light is baked. */
  scene: Group;
  instances: Instance[];
  /** RGBA half floats, with the row of v = 0 first. */
  pages: DataTexture[];
  manifest: Manifest;
  /** The files of `manifest.scenes`, with their cameras and animations. */
  gltfs: GLTF[];
}

/** The surface as the baker saw it: diffuse, metal or not. glTF's default metal would show black. */
export function diffuseMaterial(original: Material): MeshLambertMaterial {
  const from = original as Material & Partial<MeshPhysicalMaterial>;
  const material = new MeshLambertMaterial();
  const kept = [
    ...["name", "color", "map", "vertexColors", "side", "flatShading"],
    ...["emissive", "emissiveMap", "emissiveIntensity"],
    ...["opacity", "transparent", "alphaTest", "depthWrite"],
  ];
  material.setValues(Object.fromEntries(Object.entries(from).filter(([key]) => kept.includes(key))));
  material.alphaTest = from.alphaTest;
  if (from.transmission) {
    const opacity = from.opacity * (1 - 0.85 * from.transmission);
    material.setValues({ opacity, transparent: true, depthWrite: false });
  }
  return material;
}

export class LightmapLoader extends Loader<Bake> {
  /** Makes a new material for each lightmapped mesh. `(material) => material.clone()` keeps the file's. */
  makeMaterial: (original: Material) => LitMaterial = diffuseMaterial;
  /** Give it any decoders that the textures need. */
  readonly gltfLoader = new GLTFLoader(this.manager).register(({ json }) => ({
    name: "bakefarm_one_scene",
    // Only this scene was baked, and nodes that others share with it would be copied.
    beforeRoot: () => {
      Object.assign(json, { scene: 0, scenes: [json.scenes?.[json.scene ?? 0] ?? {}] });
      return null;
    },
  }));

  /** `url` is that of a manifest.json. */
  override load(
    url: string,
    onLoad: (bake: Bake) => void,
    _?: unknown,
    onError?: (error: unknown) => void,
  ): void {
    this.loadAsync(url).then(onLoad, onError);
  }

  override async loadAsync(url: string): Promise<Bake> {
    const manifest = await this.#manifest(url);
    const [pages, files] = await Promise.all([
      this.#pages(url, manifest),
      Promise.all(manifest.scenes.map((name) => this.#scene(url, name))),
    ]);
    const bake: Bake = {
      scene: new Group(),
      instances: [],
      pages,
      manifest,
      gltfs: files.map(({ gltf }) => gltf),
    };
    for (const { gltf } of files) bake.scene.add(gltf.scene);
    const nodes = new Set(files.flatMap((file) => file.nodes));
    for (const { id, scene, node, lightmap_index: page } of manifest.instances) {
      const object = files[scene]?.nodes[node];
      if (!object) throw new Error(`${id}: the manifest names a node that the scene does not have`);
      const meshes = ownMeshes(object, nodes).map((mesh) =>
        Object.assign(mesh, { material: this.makeMaterial(mesh.material as Material) }),
      );
      bake.instances.push({ id, page, meshes });
    }
    applyPages(bake);
    return bake;
  }

  /** Takes newer light for the same scene and layout, such as a running job has. */
  async reloadLight(bake: Bake, url: string): Promise<void> {
    const manifest = await this.#manifest(url);
    Object.assign(bake, { pages: await this.#pages(url, manifest), manifest });
    applyPages(bake);
  }

  #configured<T extends Loader<unknown>>(loader: T): T {
    return loader
      .setPath(this.path)
      .setRequestHeader(this.requestHeader)
      .setWithCredentials(this.withCredentials);
  }

  async #manifest(url: string): Promise<Manifest> {
    const manifest: Manifest = JSON.parse(
      String(await this.#configured(new FileLoader(this.manager)).loadAsync(url)),
    );
    if (manifest.format !== 1)
      throw new Error(`${url} has format ${manifest.format}, and this loader reads 1`);
    return manifest;
  }

  #pages(url: string, manifest: Manifest): Promise<DataTexture[]> {
    const files = this.#configured(new FileLoader(this.manager)).setResponseType("arraybuffer");
    const load = async (name: string) =>
      decodePage((await files.loadAsync(beside(url, name))) as ArrayBuffer);
    return Promise.all(manifest.pages.map((page) => load(page.lightmap)));
  }

  async #scene(url: string, name: string): Promise<{ gltf: GLTF; nodes: Object3D[] }> {
    const gltf = await this.#configured(this.gltfLoader).loadAsync(beside(url, name));
    const nodes: Object3D[] = await gltf.parser.getDependencies("node");
    for (const index of coarseLevels(gltf.parser.json.nodes ?? [])) {
      if (nodes[index]) nodes[index].visible = false;
    }
    // Not by `visible`, which would hide a lamp's children too.
    gltf.scene.traverse((object) => object instanceof Light && object.layers.disableAll());
    return { gltf, nodes };
  }
}

function beside(url: string, name: string): string {
  return LoaderUtils.extractUrlBase(url) + encodeURIComponent(name);
}

export function decodePage(file: ArrayBuffer): DataTexture {
  const { data = new Uint16Array(), width = 0, height = 0 } = new EXRLoader().parse(file);
  // EXRLoader puts the last row first.
  const texels = new Uint16Array(data.length);
  const row = 4 * width;
  for (let y = 0; y < height; ++y) texels.set(data.subarray(y * row, (y + 1) * row), (height - 1 - y) * row);
  const page = new DataTexture(texels, width, height, RGBAFormat, HalfFloatType);
  return Object.assign(page, { channel: 1, minFilter: LinearFilter, magFilter: LinearFilter });
}

function applyPages({ instances, manifest, pages }: Bake): void {
  manifest.instances.forEach(({ id, lightmap_index, scale_offset: [sx, sy, ox, oy] }, index) => {
    // three.js keeps scale and offset on the texture. Clones share one image on the GPU.
    const lightMap = pages[lightmap_index]?.clone();
    if (!lightMap) throw new Error(`${id}: the manifest names a page that it does not have`);
    lightMap.repeat.set(sx, sy);
    lightMap.offset.set(ox, oy);
    for (const { material } of instances[index]?.meshes ?? []) {
      material.lightMap?.dispose();
      // Texels hold irradiance over π, and three.js wants irradiance.
      Object.assign(material, { lightMap, lightMapIntensity: Math.PI * manifest.intensity });
    }
  });
}

/** The meshes of a node, without those of its child nodes. */
export function ownMeshes(object: Object3D, nodes: Set<Object3D>): Mesh[] {
  const below = object.children.flatMap((child) => (nodes.has(child) ? [] : ownMeshes(child, nodes)));
  return object instanceof Mesh ? [object, ...below] : below;
}

/** The indices of the nodes that are a level of detail, but not the finest. */
function coarseLevels(nodes: { name?: string; extensions?: { MSFT_lod?: { ids?: number[] } } }[]): number[] {
  const levels = nodes.map(({ name = "" }) => {
    const [, model = name, level = "0"] = /^(.*)_LOD(\d+)(?:\.\d+)?$/i.exec(name) ?? [];
    return { model, level: Number(level) };
  });
  const finest = new Map<string, number>();
  for (const { model, level } of levels) finest.set(model, Math.min(level, finest.get(model) ?? level));
  return [
    ...nodes.flatMap((node) => node.extensions?.MSFT_lod?.ids ?? []),
    ...levels.flatMap(({ model, level }, index) => (level === finest.get(model) ? [] : [index])),
  ];
}
