import { LinearFilter, Texture } from "three";
import type { Manifest } from "../../loader/lightmap-loader.ts";
import { jobPath, request } from "../../shared/api.ts";

/** The manifest with the keys of docs/layers.md and docs/probes.md. */
export interface Outputs extends Manifest {
  pages: (Manifest["pages"][number] & { directional?: string } & { [list in PageList]?: string[] })[];
  light_groups?: string[];
  sun?: { lux: [number, number, number] };
  tiles?: Tile[];
}

export type PageList = "sky" | "bounce" | "groups";

export interface Tile {
  bounds: [[number, number, number], [number, number, number]];
  probes?: string;
  transfer?: string;
  vertex?: string;
}

/** The files of a job's output. */
export class Files {
  readonly #job: string;

  constructor(job: string) {
    this.#job = job;
  }

  async bytes(name: string): Promise<ArrayBuffer> {
    return (await request(jobPath(this.#job, `files/${encodeURIComponent(name)}`))).arrayBuffer();
  }

  /** Its channels are data, which the browser must leave alone. */
  async png(name: string): Promise<Texture> {
    const image = await createImageBitmap(new Blob([await this.bytes(name)]), {
      premultiplyAlpha: "none",
      colorSpaceConversion: "none",
    });
    return Object.assign(new Texture(image), {
      flipY: false,
      generateMipmaps: false,
      minFilter: LinearFilter,
      needsUpdate: true,
    });
  }
}

/** Loads when first asked, and again only after a failure. */
export function once<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return () => {
    loading ??= load().catch((error: unknown) => {
      loading = undefined;
      throw error;
    });
    return loading;
  };
}
