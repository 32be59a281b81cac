// The normal map and roughness of a surface, which the baker ignores.

import { DataTexture, type Material, type MeshLambertMaterial, MeshStandardMaterial } from "three";
import type { Part } from "./part.ts";

const HEAD = /* glsl */ `
uniform bool showsBumps, showsGloss;
uniform float roughnessFactor;

// GGX on a dielectric, as radiance for each unit of a lamp's irradiance over π.
float glint(vec3 n, vec3 toEye, vec3 toLamp, float roughness) {
  if (!showsGloss) return 0.0;
  // A baked direction stands for many lamps, so it is never mirrored sharply.
  float a2 = pow4(max(roughness, 0.2));
  vec3 between = normalize(toEye + toLamp);
  float nl = saturate(dot(n, toLamp)), nv = saturate(dot(n, toEye)), nh = saturate(dot(n, between));
  float facets = a2 / pow2(nh * nh * (a2 - 1.0) + 1.0);
  float unmasked = 0.5 / max(nl * sqrt(mix(nv * nv, 1.0, a2)) + nv * sqrt(mix(nl * nl, 1.0, a2)), 1e-4);
  return F_Schlick(0.04, 1.0, saturate(dot(toEye, between))) * facets * unmasked * nl;
}
`;

export class Finishes {
  readonly uniforms = { showsBumps: { value: true }, showsGloss: { value: true } };

  part(roughness: number): Part {
    const uniforms = { ...this.uniforms, roughnessFactor: { value: roughness } };
    return { name: "finish", uniforms, head: HEAD };
  }

  /** Gives `material` the maps of the file's `original`. */
  restore(material: MeshLambertMaterial, original?: Material): Part {
    if (!(original instanceof MeshStandardMaterial)) return this.part(1);
    const { normalMap, normalScale, roughness, roughnessMap } = original;
    // A DataTexture is the white stand-in for a KTX2 file.
    if (!(normalMap instanceof DataTexture)) Object.assign(material, { normalMap, normalScale });
    // A diffuse material has no slot for roughness, and no other use for this one.
    material.specularMap = roughnessMap;
    return this.part(roughness);
  }
}
