// The light that arrives at one point from all round, and its form in a shader.

import { SphericalHarmonics3, type Vector3 } from "three";
import { HARMONICS_GLSL, lampHarmonics } from "./harmonics.ts";

const MOST_BEAMS = 16;
const SAME_DIRECTION = Math.cos(0.05);

export class IncomingLight {
  readonly soft = new SphericalHarmonics3();
  /** Their colours are irradiance over π. */
  readonly beams: { direction: Vector3; colour: Vector3 }[] = [];
  /** How much of a day's sun arrives, roughly. */
  sunShare = 0;

  addBeam(direction: Vector3, colour: Vector3): void {
    if (colour.lengthSq() === 0) return;
    const same = this.beams.find((beam) => beam.direction.dot(direction) > SAME_DIRECTION);
    if (!same) {
      this.beams.push({ direction, colour });
      return;
    }
    same.colour.add(colour);
    same.direction.lerp(direction, colour.manhattanLength() / same.colour.manhattanLength()).normalize();
  }
}

export const INCOMING_GLSL = /* glsl */ `
${HARMONICS_GLSL}
uniform vec3 softHarmonics[9], beamDirections[${MOST_BEAMS}], beamColours[${MOST_BEAMS}];
uniform int beamCount;

vec3 softLight(vec3 n) {
  float[9] weights = harmonics(n, 2.0 / 3.0, 0.25);
  vec3 sum = vec3(0.0);
  for (int i = 0; i < 9; ++i) sum += weights[i] * softHarmonics[i];
  return max(sum, 0.0);
}

vec3 beamLight(int beam, vec3 n) { return beamColours[beam] * max(dot(n, beamDirections[beam]), 0.0); }

vec3 incomingLight(vec3 n) {
  vec3 sum = softLight(n);
  for (int beam = 0; beam < beamCount; ++beam) sum += beamLight(beam, n);
  return sum;
}
`;

export class IncomingUniforms {
  readonly uniforms = {
    softHarmonics: { value: new SphericalHarmonics3().coefficients },
    beamDirections: { value: new Float32Array(3 * MOST_BEAMS) },
    beamColours: { value: new Float32Array(3 * MOST_BEAMS) },
    beamCount: { value: 0 },
    sunShare: { value: 0 },
  };

  /** The faintest beams join the soft light. */
  show(light: IncomingLight): void {
    const { softHarmonics, beamDirections, beamColours, beamCount, sunShare } = this.uniforms;
    const soft = light.soft.clone();
    const beams = light.beams.toSorted((a, b) => b.colour.manhattanLength() - a.colour.manhattanLength());
    for (const { direction, colour } of beams.splice(MOST_BEAMS)) {
      soft.addScaledSH(lampHarmonics(direction, colour), Math.PI);
    }
    softHarmonics.value = soft.coefficients;
    beamDirections.value.set(beams.flatMap(({ direction }) => direction.toArray()));
    beamColours.value.set(beams.flatMap(({ colour }) => colour.toArray()));
    beamCount.value = beams.length;
    sunShare.value = light.sunShare;
  }
}
