// What the files of this folder add to a material's shader.

import type { IUniform } from "three";

/**
 * The bodies of a material's parts run in order. They change `light`, which is irradiance over π and starts
 * as the lightmap's `baked`, and add radiance to `gloss`. They may read `facing` (the vertex normal), `bumped`
 * (the normal map's), `toEye` and `fromEye`, all in the world's axes, and `roughness`.
 */
export interface Part {
  /** Parts of one name have the same code. */
  name: string;
  uniforms: Record<string, IUniform>;
  head: string;
  body?: string;
  vertexHead?: string;
  vertexBody?: string;
}

export const PARTS_PROLOGUE = /* glsl */ `
vec3 gloss = vec3(0.0);
vec3 fromEye = -vViewPosition * mat3(viewMatrix), toEye = -normalize(fromEye);
vec3 facing = nonPerturbedNormal * mat3(viewMatrix);
vec3 bumped = showsBumps ? normal * mat3(viewMatrix) : facing;
float roughness = roughnessFactor;
#ifdef USE_SPECULARMAP
  roughness *= texelSpecular.g;
#endif
`;
