// The sun's direct light, drawn with a shadow map.

import { DirectionalLight, type Object3D, type Sphere, Vector3 } from "three";
import type { Day } from "./day.ts";
import type { Part } from "./part.ts";

const MAP_SIDE = 2048;
const LEAST_REACH_M = 20;
const LIFT_TEXELS = 2;

const HEAD = /* glsl */ `
uniform vec3 toSun, sunLight;
uniform float shadowLift;
#if NUM_DIR_LIGHT_SHADOWS > 0
  uniform mat4 directionalShadowMatrix[NUM_DIR_LIGHT_SHADOWS];
#endif
`;

// Lifted here and not by three.js's normal bias, which does nothing for a mesh without normals.
const BODY = /* glsl */ `
#if NUM_DIR_LIGHT_SHADOWS > 0
  vec4 lifted = vDirectionalShadowCoord[0] + directionalShadowMatrix[0] * vec4(facing * shadowLift, 0.0);
  float seen = getShadow(directionalShadowMap[0], vec2(${MAP_SIDE}), 1.0, 0.0, 1.0, lifted);
  #ifdef HAS_OPENNESS
    seen = min(seen, openToward(toSun));
  #endif
  vec3 arriving = sunLight * seen * step(0.0, dot(facing, toSun));
  light += arriving * saturate(dot(bumped, toSun));
  gloss += arriving * glint(bumped, toEye, toSun, roughness);
#endif
`;

export class Sun {
  readonly uniforms = {
    toSun: { value: new Vector3(0, 1, 0) },
    sunLight: { value: new Vector3() },
    shadowLift: { value: 0 },
  };
  readonly part: Part = { name: "sun", uniforms: this.uniforms, head: HEAD, body: BODY };
  /** It only casts the shadows. */
  readonly #lamp = new DirectionalLight(0, 0);
  readonly #scene: Object3D;
  readonly #bounds: Sphere;

  constructor(scene: Object3D, bounds: Sphere) {
    this.#scene = scene;
    this.#bounds = bounds;
    this.#lamp.castShadow = true;
    this.#lamp.shadow.mapSize.setScalar(MAP_SIDE);
  }

  show(day?: Day): void {
    this.uniforms.sunLight.value.copy(day?.sunLux ?? new Vector3()).divideScalar(Math.PI);
    if (day) {
      this.uniforms.toSun.value.copy(day.toSun);
      this.#scene.add(this.#lamp);
    } else this.#lamp.removeFromParent();
  }

  /** Spends the shadow map on what is round `target`, or on the whole scene if that is small. */
  aim(eye: Vector3, target: Vector3): void {
    const { center, radius } = this.#bounds;
    const reach = Math.min(radius, Math.max(LEAST_REACH_M, 2 * eye.distanceTo(target)));
    const middle = reach < radius ? target : center;
    const depth = 2 * radius + middle.distanceTo(center);
    const { position, target: aimedAt, shadow } = this.#lamp;
    aimedAt.position.copy(middle);
    position.copy(middle).addScaledVector(this.uniforms.toSun.value, depth);
    for (const object of [this.#lamp, aimedAt]) object.updateMatrixWorld();
    const box = { left: -reach, right: reach, bottom: -reach, top: reach, near: 0, far: 2 * depth };
    Object.assign(shadow.camera, box).updateProjectionMatrix();
    this.uniforms.shadowLift.value = (LIFT_TEXELS * 2 * reach) / MAP_SIDE;
  }

  dispose(): void {
    this.#lamp.dispose();
  }
}
