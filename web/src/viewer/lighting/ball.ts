// A moving object, lit by the probes at its centre.

import { Color, Mesh, MeshLambertMaterial, SphereGeometry } from "three";
import { INCOMING_GLSL, IncomingUniforms } from "./incoming-light.ts";
import type { Part } from "./part.ts";

export const BALL_RADIUS_M = 0.3;
export const BALL_ROUGHNESS = 0.35;
/** Strong enough for its bounce to show. */
export const BALL_COLOUR = new Color(0.9, 0.35, 0.1);

const BODY = /* glsl */ `
light = incomingLight(facing);
for (int beam = 0; beam < beamCount; ++beam) {
  gloss += beamColours[beam] * glint(facing, toEye, beamDirections[beam], roughness);
}
`;

export class Ball {
  readonly light = new IncomingUniforms();
  readonly part: Part = { name: "ball", uniforms: this.light.uniforms, head: INCOMING_GLSL, body: BODY };
  readonly mesh = Object.assign(
    new Mesh(new SphereGeometry(BALL_RADIUS_M, 48, 24), new MeshLambertMaterial({ color: BALL_COLOUR })),
    { name: "Ball", castShadow: true },
  );

  dispose(): void {
    this.mesh.geometry.dispose();
    this.mesh.material.dispose();
  }
}
