// Light groups, any sky and the sun's bounce on lightmapped surfaces, from the pages of `prt`.

import { DataArrayTexture, HalfFloatType, type IUniform, LinearFilter, SphericalHarmonics3 } from "three";
import { decodePage } from "../../loader/lightmap-loader.ts";
import { type Files, type Outputs, once, type PageList } from "./files.ts";
import { lampHarmonics } from "./harmonics.ts";
import type { Part } from "./part.ts";
import type { Sources } from "./sources.ts";

const MOST_GROUPS = 32;
const MOST_BYTES = 2 ** 31;
const BYTES_PER_TEXEL = 8;

const GROUPS_HEAD = /* glsl */ `
uniform bool switched;
uniform float groupWeights[${MOST_GROUPS}];
uniform sampler2DArray groupPages;
`;

const GROUPS_BODY = /* glsl */ `
if (switched) {
  light = vec3(0.0);
  for (int g = 0; g < textureSize(groupPages, 0).z; ++g) {
    if (groupWeights[g] > 0.0) light += groupWeights[g] * textureLod(groupPages, vec3(vLightMapUv, g), 0.0).rgb;
  }
}
`;

const DAY_HEAD = /* glsl */ `
uniform bool hasDay;
uniform vec3 skyWeights[9], sunWeights[9];
uniform sampler2DArray skyPages, bouncePages;
`;

const DAY_BODY = /* glsl */ `
if (hasDay) {
  vec3 sky = vec3(0.0), bounce = vec3(0.0);
  for (int k = 0; k < 9; ++k) {
    sky += skyWeights[k] * textureLod(skyPages, vec3(vLightMapUv, k), 0.0).rgb;
    bounce += sunWeights[k] * textureLod(bouncePages, vec3(vLightMapUv, k), 0.0).rgb;
  }
  light += max(sky, 0.0) + max(bounce, 0.0);
}
`;

export class Transfer {
  readonly #files: Files;
  readonly #outputs: Outputs;
  readonly #pages: Record<PageList, IUniform<DataArrayTexture | null>>[];
  readonly #groups = { switched: { value: false }, groupWeights: { value: new Float32Array(MOST_GROUPS) } };
  readonly #day = {
    hasDay: { value: false },
    skyWeights: { value: new SphericalHarmonics3().coefficients },
    sunWeights: { value: new SphericalHarmonics3().coefficients },
  };
  readonly #loadGroups = once(() => this.#load(["groups"]));
  readonly #loadDay = once(() => this.#load(["sky", "bounce"]));

  constructor(files: Files, outputs: Outputs) {
    this.#files = files;
    this.#outputs = outputs;
    this.#pages = outputs.pages.map(() => ({
      groups: { value: null },
      sky: { value: null },
      bounce: { value: null },
    }));
  }

  groupsPart(page: number): Part {
    const uniforms = { ...this.#groups, groupPages: this.#pages[page]?.groups ?? { value: null } };
    return { name: "groups", uniforms, head: GROUPS_HEAD, body: GROUPS_BODY };
  }

  dayPart(page: number): Part {
    const { sky = { value: null }, bounce = { value: null } } = this.#pages[page] ?? {};
    const uniforms = { ...this.#day, skyPages: sky, bouncePages: bounce };
    return { name: "day", uniforms, head: DAY_HEAD, body: DAY_BODY };
  }

  async load(sources?: Sources): Promise<void> {
    if (sources?.day) await this.#loadDay();
    if (sources) await this.#loadGroups();
  }

  show(sources?: Sources): void {
    this.#groups.switched.value = sources !== undefined;
    this.#groups.groupWeights.value.set(sources?.groups.map((on) => on * this.#outputs.intensity) ?? []);
    this.#day.hasDay.value = sources?.day !== undefined;
    if (!sources?.day) return;
    const { sky, toSun, sunLux } = sources.day;
    this.#day.skyWeights.value = sky.coefficients;
    this.#day.sunWeights.value = lampHarmonics(toSun, sunLux).coefficients;
  }

  dispose(): void {
    for (const { value } of this.#pages.flatMap((page) => Object.values(page))) value?.dispose();
  }

  async #load(lists: PageList[]): Promise<void> {
    const { pages } = this.#outputs;
    const bytes = pages
      .flatMap((page) => lists.flatMap((list) => page[list] ?? []).map(() => page.size))
      .reduce((sum, [width, height]) => sum + width * height * BYTES_PER_TEXEL, 0);
    if (bytes > MOST_BYTES) {
      throw new Error("Relighting this bake would take over 2 GiB. Use bakefarm relight, or larger texels.");
    }
    for (const [index, page] of pages.entries()) {
      for (const list of lists) {
        const uniform = this.#pages[index]?.[list];
        if (uniform) uniform.value ??= await this.#loadStack(page[list] ?? [], ...page.size);
      }
    }
  }

  async #loadStack(names: string[], width: number, height: number): Promise<DataArrayTexture> {
    const texels = new Uint16Array(4 * width * height * names.length);
    await Promise.all(
      names.map(async (name, layer) => {
        texels.set(decodePage(await this.#files.bytes(name)).image.data ?? [], 4 * width * height * layer);
      }),
    );
    return Object.assign(new DataArrayTexture(texels, width, height, names.length), {
      type: HalfFloatType,
      minFilter: LinearFilter,
      magFilter: LinearFilter,
      needsUpdate: true,
    });
  }
}
