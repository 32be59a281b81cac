// A stylised day, with a dusk and a night, which the baker's daylight lacks.

import { MathUtils, SphericalHarmonics3, Vector3 } from "three";

export interface Day {
  toSun: Vector3;
  sunLux: Vector3;
  sky: SphericalHarmonics3;
}

const NOON_ELEVATION = MathUtils.degToRad(60);
const OPTICAL_DEPTH = new Vector3(0.06, 0.12, 0.24);
// Radiances, for each lux of the sun at noon.
const DAY_SKY = new Vector3(0.032, 0.046, 0.075);
const NIGHT_SKY = new Vector3(0.0003, 0.0005, 0.0012);
const DUSK_GLOW = new Vector3(0.014, 0.006, 0.002);

/** The sun rises at 6 in +X, and leans toward +Z at noon. */
export function dayAt(hour: number, noonLux: number): Day {
  const turn = ((hour - 12) * Math.PI) / 12;
  const toSun = new Vector3(0, Math.sin(NOON_ELEVATION), Math.cos(NOON_ELEVATION))
    .multiplyScalar(Math.cos(turn))
    .setX(-Math.sin(turn));
  const airMass = (height: number) => 1 / (Math.max(height, 0) + 0.05);
  const moreAir = airMass(toSun.y) - airMass(Math.sin(NOON_ELEVATION));
  const sunLux = new Vector3(...[...OPTICAL_DEPTH].map((depth) => Math.exp(-depth * moreAir)));
  sunLux.multiplyScalar(noonLux * MathUtils.smoothstep(toSun.y, 0, 0.05));

  const blue = NIGHT_SKY.clone().addScaledVector(DAY_SKY, MathUtils.smoothstep(toSun.y, -0.2, 0.5));
  const glow = DUSK_GLOW.clone().multiplyScalar(1 - MathUtils.smoothstep(Math.abs(toSun.y), 0, 0.3));
  // Radiance toward d is blue × (1 + d.y / 2) + glow × (1 + d · toSun), which two bands hold exactly.
  const linear = (up: number, sunward: number) =>
    blue
      .clone()
      .multiplyScalar(up)
      .addScaledVector(glow, sunward)
      .multiplyScalar(Math.sqrt((4 * Math.PI) / 3));
  const sky = new SphericalHarmonics3();
  sky.coefficients[0]?.addVectors(blue, glow).multiplyScalar(Math.sqrt(4 * Math.PI));
  sky.coefficients.splice(1, 3, linear(0.5, toSun.y), linear(0, toSun.z), linear(0, toSun.x));
  return { toSun, sunLux, sky: sky.scale(noonLux) };
}
