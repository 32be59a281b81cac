// Adds the viewer's modes to the loader's materials. "Lit" is three.js's own result, so the viewer shows what
// any other user of the loader would get. Only the parts of lighting/ replace it.

import type { IUniform, Material, Texture } from "three";
import { PARTS_PROLOGUE, type Part } from "./lighting/part.ts";
import { MODE_KEYS, modeOf } from "./modes.ts";

/** Every material shares these. */
export const look = {
  mode: { value: 0 },
  exposure: { value: 1 },
  softHighlights: { value: true },
};

/** What a material needs to know of its bake. */
export interface BakeUniforms {
  inspection: IUniform<Texture | null>;
  /** The light on surfaces that have no lightmap. */
  standInLight: IUniform<number>;
}

const VERTEX_HEAD = /* glsl */ `
attribute float chart;
flat varying vec3 vChartColor;
`;

const VERTEX_BODY = /* glsl */ `
#ifdef USE_LIGHTMAP
  float chartKey = chart + dot(lightMapTransform[2].xy, vec2(131.0, 977.0));
  vec3 hue = 0.5 + 0.5 * cos(PI2 * (fract(chartKey * 0.618034) + vec3(0.0, 0.33, 0.67)));
  vChartColor = mix(vec3(0.8), hue * hue * 0.9, 0.7 + 0.3 * fract(chartKey * 0.414214));
#endif
`;

const FRAGMENT_HEAD = /* glsl */ `
uniform int mode;
uniform float exposure, standInLight;
uniform bool softHighlights;
uniform sampler2D inspection;
flat varying vec3 vChartColor;
const vec3 GREY = vec3(0.45), PINK = vec3(1.0, 0.03, 0.35);

vec3 expose(vec3 radiance) {
  vec3 exposed = radiance * exposure;
  if (!softHighlights) return exposed;
  exposed = min(exposed, 1e4);
  return exposed * inversesqrt(1.0 + exposed * exposed);
}

#ifdef USE_LIGHTMAP
// Splits each texel before blending. Blending the share first would outline every shadow.
vec3 directPart(vec2 uv) {
  ivec2 size = textureSize(lightMap, 0);
  vec2 p = uv * vec2(size) - 0.5;
  vec3 sum = vec3(0.0);
  for (int i = 0; i < 4; ++i) {
    vec2 corner = floor(p) + vec2(i & 1, i >> 1);
    vec2 weight = 1.0 - abs(p - corner);
    ivec2 texel = clamp(ivec2(corner), ivec2(0), size - 1);
    sum += weight.x * weight.y * texelFetch(lightMap, texel, 0).rgb * texelFetch(inspection, texel, 0).rgb;
  }
  return sum * lightMapIntensity * RECIPROCAL_PI;
}

float inspectionAlpha(vec2 uv) {
  ivec2 size = textureSize(inspection, 0);
  return 255.0 * texelFetch(inspection, min(ivec2(uv * vec2(size)), size - 1), 0).a;
}

bool isRefilled(vec2 uv) { return inspectionAlpha(uv) > 250.0; }

// Alpha is 240 times the root of the error, so the ramp ends at 50%. viewer.css draws its key.
vec3 noiseColor(vec2 uv) {
  float t = min(inspectionAlpha(uv) / 170.0, 1.0);
  vec3 srgb = mix(mix(vec3(0.15, 0.25, 0.55), vec3(0.2, 0.7, 0.6), min(3.0 * t, 1.0)),
                  mix(vec3(0.98, 0.85, 0.25), vec3(0.9, 0.2, 0.15), max(3.0 * t - 2.0, 0.0)),
                  clamp(3.0 * t - 1.0, 0.0, 1.0));
  return pow(srgb, vec3(2.2));
}

// Averaged over the pixel, so that distant squares fade and do not shimmer.
float checker(vec2 p) {
  vec2 width = fwidth(p) + 1e-3;
  vec2 wave = 2.0 * (abs(fract((p - 0.5 * width) / 2.0) - 0.5) - abs(fract((p + 0.5 * width) / 2.0) - 0.5)) / width;
  return 0.5 - 0.5 * wave.x * wave.y;
}

vec3 texelGrid(vec2 uv) {
  vec2 texel = uv * vec2(textureSize(lightMap, 0));
  return mix(0.4, 1.0, checker(texel)) * mix(vec3(0.85), vec3(0.4, 0.6, 0.95), checker(texel / 8.0));
}
#endif
`;

const modeCases = MODE_KEYS.map((key, index) => {
  const { glsl, exposed } = modeOf(key);
  return `if (mode == ${index}) outgoingLight = ${exposed ? `expose(${glsl})` : glsl};`;
});

const STAND_IN = "expose(outgoingLight + diffuseColor.rgb * clay * standInLight)";

function fragmentBody(parts: Part[]): string {
  const hasParts = parts.length > 0;
  return /* glsl */ `
float clay = 0.62 + 0.38 * dot(normal, normalize(vec3(0.35, 0.6, 0.7)));
vec3 baked = vec3(0.0);
#ifdef USE_LIGHTMAP
  baked = lightMapIrradiance * RECIPROCAL_PI;
#endif
vec3 light = baked;
${hasParts ? PARTS_PROLOGUE : ""}
${parts.map(({ body = "" }) => `{${body}}`).join("\n")}
vec3 lit = ${hasParts ? "diffuseColor.rgb * light + gloss + totalEmissiveRadiance" : "outgoingLight"};
#ifdef USE_LIGHTMAP
  vec2 uv = vLightMapUv;
  ${modeCases.join("\n")}
#else
  outgoingLight = 0.3 * clay * GREY;
  ${hasParts ? modeCases.slice(0, 2).join("\n") : `if (mode == 0) outgoingLight = ${STAND_IN};`}
#endif
`;
}

export function addModes(material: Material, uniforms: BakeUniforms, parts: Part[] = []): void {
  const all = (key: "head" | "vertexHead" | "vertexBody") => parts.map((part) => part[key] ?? "").join("\n");
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, look, uniforms, ...parts.map((part) => part.uniforms));
    shader.vertexShader = shader.vertexShader.replace(
      "void main() {",
      `${VERTEX_HEAD}${all("vertexHead")}\n$&${VERTEX_BODY}${all("vertexBody")}`,
    );
    shader.fragmentShader = shader.fragmentShader
      .replace("void main() {", `${FRAGMENT_HEAD}${all("head")}\n$&`)
      .replace("#include <opaque_fragment>", `${fragmentBody(parts)}\n$&`);
  };
  material.customProgramCacheKey = () => parts.map(({ name }) => name).join();
  material.needsUpdate = true;
}
