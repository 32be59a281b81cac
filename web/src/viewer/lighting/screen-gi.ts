// Screen-space GI for what the bake has not seen. The ball's near and far faces are drawn from the eye, with
// their radiance and distance. Each lightmapped pixel marches rays through that picture, and where one hits,
// the ball's radiance replaces that ray's share of the baked light.

import {
  BackSide,
  FloatType,
  FrontSide,
  MathUtils,
  Matrix4,
  Mesh,
  NearestFilter,
  NoBlending,
  PerspectiveCamera,
  ShaderMaterial,
  Vector3,
  type WebGLRenderer,
  WebGLRenderTarget,
} from "three";
import { BALL_COLOUR, BALL_RADIUS_M, type Ball } from "./ball.ts";
import { INCOMING_GLSL } from "./incoming-light.ts";
import type { Part } from "./part.ts";
import type { Sun } from "./sun.ts";

const SIDE = 128;

const CAPTURE_VERTEX = /* glsl */ `
varying vec3 vNormal, vInView;
void main() {
  vNormal = normal;
  vInView = (modelViewMatrix * vec4(position, 1.0)).xyz;
  gl_Position = projectionMatrix * vec4(vInView, 1.0);
}
`;

const CAPTURE_FRAGMENT = /* glsl */ `
${INCOMING_GLSL}
uniform vec3 albedo, toSun, sunLight;
uniform float sunShare;
varying vec3 vNormal, vInView;
void main() {
  vec3 n = normalize(vNormal);
  vec3 light = incomingLight(n) + sunShare * sunLight * max(dot(n, toSun), 0.0);
  gl_FragColor = vec4(albedo * light, length(vInView));
}
`;

const HEAD = /* glsl */ `
uniform bool hasScreenGi;
uniform sampler2D nearFaces, farFaces;
uniform mat4 toPicture;
uniform vec3 moverFromEye;
const float MOVER_RADIUS = ${BALL_RADIUS_M.toFixed(3)}, GI_REACH = 10.0 * MOVER_RADIUS;
const int GI_RAYS = 24, GI_STEPS = 12;

// The radiance of the first thing in the picture between two points, and 1 if there is any.
vec4 march(vec3 from, vec3 to) {
  for (int i = 0; i < GI_STEPS; ++i) {
    vec3 point = mix(from, to, (float(i) + 0.5) / float(GI_STEPS));
    vec4 clip = toPicture * vec4(point, 1.0);
    vec2 uv = 0.5 + 0.5 * clip.xy / clip.w;
    vec4 near = textureLod(nearFaces, uv, 0.0), far = textureLod(farFaces, uv, 0.0);
    float depth = length(point);
    if (near.a <= depth && depth <= far.a) return vec4(depth - near.a < far.a - depth ? near.rgb : far.rgb, 1.0);
  }
  return vec4(0.0);
}
`;

// The rays fill the cone of the mover's bounds, so few are wasted and they need no denoiser.
const BODY = /* glsl */ `
float gap = distance(moverFromEye, fromEye);
if (hasScreenGi && gap < GI_REACH) {
  vec3 axis = (moverFromEye - fromEye) / gap;
  vec3 across = normalize(cross(axis, vec3(0.01, 0.02, 1.0)));
  float cone = 1.0 - sqrt(max(1.0 - pow2(MOVER_RADIUS / gap), 0.0));
  vec4 found = vec4(0.0);
  for (int i = 0; i < GI_RAYS; ++i) {
    float cosine = 1.0 - cone * (float(i) + 0.5) / float(GI_RAYS), sine = sqrt(1.0 - cosine * cosine);
    float turn = 2.399963 * float(i);
    vec3 ray = cosine * axis + sine * (cos(turn) * across + sin(turn) * cross(axis, across));
    float halfChord = sqrt(max(pow2(MOVER_RADIUS) - pow2(gap * sine), 0.0));
    vec3 middle = fromEye + gap * cosine * ray;
    found += saturate(dot(ray, facing)) * march(middle - halfChord * ray, middle + halfChord * ray);
  }
  found *= 2.0 * cone / float(GI_RAYS) * (1.0 - smoothstep(0.5 * GI_REACH, GI_REACH, gap));
  light = light * saturate(1.0 - found.a) + found.rgb;
}
`;

export class ScreenGi {
  readonly part: Part;
  readonly #ball: Ball;
  readonly #camera = new PerspectiveCamera();
  readonly #layers: { mesh: Mesh<Mesh["geometry"], ShaderMaterial>; target: WebGLRenderTarget }[];
  readonly #uniforms = {
    hasScreenGi: { value: false },
    toPicture: { value: new Matrix4() },
    moverFromEye: { value: new Vector3() },
  };

  constructor(ball: Ball, sun: Sun) {
    this.#ball = ball;
    const uniforms = { ...ball.light.uniforms, ...sun.uniforms, albedo: { value: BALL_COLOUR } };
    const shader = { uniforms, vertexShader: CAPTURE_VERTEX, fragmentShader: CAPTURE_FRAGMENT };
    const format = { type: FloatType, minFilter: NearestFilter, magFilter: NearestFilter };
    this.#layers = [FrontSide, BackSide].map((side) => ({
      mesh: new Mesh(ball.mesh.geometry, new ShaderMaterial({ ...shader, side, blending: NoBlending })),
      target: new WebGLRenderTarget(SIDE, SIDE, format),
    }));
    const [nearFaces = { value: null }, farFaces = { value: null }] = this.#layers.map(({ target }) => ({
      value: target.texture,
    }));
    this.part = { name: "gi", uniforms: { ...this.#uniforms, nearFaces, farFaces }, head: HEAD, body: BODY };
  }

  /** The picture is cropped to the ball, so it works off screen too. The eye is at its origin. */
  capture(renderer: WebGLRenderer, eye: Vector3, wanted: boolean): void {
    const { hasScreenGi, toPicture, moverFromEye } = this.#uniforms;
    const distance = moverFromEye.value.subVectors(this.#ball.mesh.position, eye).length();
    const reach = 1.05 * BALL_RADIUS_M;
    hasScreenGi.value = wanted && distance > reach;
    if (!hasScreenGi.value) return;
    const fov = MathUtils.radToDeg(2 * Math.asin(reach / distance));
    const camera = Object.assign(this.#camera, { fov, near: (distance - reach) / 2, far: distance + reach });
    camera.lookAt(moverFromEye.value);
    camera.updateProjectionMatrix();
    for (const { mesh, target } of this.#layers) {
      mesh.position.copy(moverFromEye.value);
      renderer.setRenderTarget(target);
      renderer.render(mesh, camera);
    }
    renderer.setRenderTarget(null);
    toPicture.value.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse);
  }

  dispose(): void {
    for (const { mesh, target } of this.#layers)
      for (const resource of [mesh.material, target]) resource.dispose();
  }
}
