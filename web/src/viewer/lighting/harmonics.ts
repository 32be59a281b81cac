// Three bands of spherical harmonics. three.js has the order and the signs of docs/probes.md.

import { SphericalHarmonics3, type Vector3 } from "three";

export const SH_COUNT = 9;

/** The coefficients of a lamp that gives `lux` from one direction. */
export function lampHarmonics(toLamp: Vector3, lux: Vector3): SphericalHarmonics3 {
  const basis: number[] = [];
  SphericalHarmonics3.getBasisAt(toLamp, basis);
  return new SphericalHarmonics3().set(basis.map((value) => lux.clone().multiplyScalar(value)));
}

/** `band1` and `band2` weigh the upper bands: 1 for the function itself, or 2/3 and 1/4 for irradiance over π. */
export const HARMONICS_GLSL = /* glsl */ `
float[9] harmonics(vec3 d, float band1, float band2) {
  vec3 a = 0.488603 * band1 * d, b = 1.092548 * band2 * d * d.yzx;
  return float[9](0.282095, a.y, a.z, a.x, b.x, b.y, 0.315392 * band2 * (3.0 * d.z * d.z - 1.0), b.z,
                  0.546274 * band2 * (d.x * d.x - d.y * d.y));
}
`;
