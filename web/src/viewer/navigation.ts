import { Box3, Euler, MathUtils, PerspectiveCamera, Raycaster, Sphere, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Bake } from "../loader/lightmap-loader.ts";
import { isTaken } from "../shared/hooks.ts";
import { firstHit } from "./pick.ts";

// By where the keys are, whatever the keyboard's layout.
const MOVES: Record<string, Vector3> = {
  KeyW: new Vector3(0, 0, -1),
  KeyS: new Vector3(0, 0, 1),
  KeyA: new Vector3(-1, 0, 0),
  KeyD: new Vector3(1, 0, 0),
  KeyQ: new Vector3(0, -1, 0),
  KeyE: new Vector3(0, 1, 0),
};
const TURNS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const RADIANS_PER_PIXEL = 0.004;
const PIXELS_PER_ARROW = 15;

/** The camera, and how the mouse and keys move it. It always has a target, whose distance sets its speed. */
export class Navigation {
  readonly camera = new PerspectiveCamera();
  readonly #orbit: OrbitControls;
  readonly #onChange: () => void;
  readonly #held = new Set<string>();
  readonly #bounds = new Sphere();
  #hurrying = false;
  #lastStepMs?: number;

  constructor(canvas: HTMLCanvasElement, onChange: () => void) {
    this.#onChange = onChange;
    this.#orbit = new OrbitControls(this.camera, canvas);
    this.#orbit.zoomToCursor = true;
    this.#orbit.addEventListener("change", onChange);
    canvas.addEventListener("pointermove", (event) => {
      if (!this.#orbit.enabled && event.buttons !== 0) this.#turn(event.movementX, event.movementY);
    });
    canvas.addEventListener(
      "wheel",
      (event) => {
        if (!this.#orbit.enabled) this.#move(new Vector3(0, 0, 0.1 * Math.sign(event.deltaY)));
      },
      { passive: true },
    );
    canvas.addEventListener("keydown", (event) => {
      const turn = TURNS[event.key];
      if (turn && !isTaken(event)) this.#turn(PIXELS_PER_ARROW * turn[0], PIXELS_PER_ARROW * turn[1]);
    });
    for (const type of ["keydown", "keyup"] as const) addEventListener(type, (event) => this.#onKey(event));
    addEventListener("blur", () => this.#held.clear());
  }

  get target(): Vector3 {
    return this.#orbit.target;
  }

  set flying(flying: boolean) {
    this.#orbit.enabled = !flying;
  }

  /** Goes to the scene's own camera if it has one, or else frames it all. */
  reset(bake: Bake, framed = false): void {
    new Box3().setFromObject(bake.scene).getBoundingSphere(this.#bounds);
    if (!(this.#bounds.radius > 0)) this.#bounds.set(new Vector3(), 1);
    const { center, radius } = this.#bounds;
    const start = framed ? undefined : startingView(bake);
    this.camera.fov = start?.fov ?? 40;
    if (start) {
      this.camera.position.copy(start.ray.ray.origin);
      start.ray.ray.at(firstHit(start.ray, bake.scene)?.distance ?? radius, this.#orbit.target);
    } else {
      const distance = radius / Math.sin(MathUtils.degToRad(this.camera.fov / 2));
      this.camera.position
        .set(0.6, 0.65, 1)
        .setLength(0.9 * distance)
        .add(center);
      this.#orbit.target.copy(center);
    }
    this.#update();
  }

  focus(point: Vector3): void {
    this.#orbit.target.copy(point);
    this.#update();
  }

  /** Fits the projection to the canvas, and its depth to the scene. */
  project(aspect: number): void {
    const far = this.camera.position.distanceTo(this.#bounds.center) + 2 * this.#bounds.radius;
    const near = Math.max(this.#orbit.getDistance() / 200, far / 1e6);
    Object.assign(this.camera, { aspect, near, far }).updateProjectionMatrix();
    this.camera.updateMatrixWorld();
  }

  #update(): void {
    this.#orbit.update();
    this.#onChange();
  }

  #turn(right: number, down: number): void {
    if (this.#orbit.enabled) {
      this.#orbit.rotateLeft(right * RADIANS_PER_PIXEL);
      this.#orbit.rotateUp(down * RADIANS_PER_PIXEL);
      return;
    }
    const angles = new Euler(0, 0, 0, "YXZ").setFromQuaternion(this.camera.quaternion);
    angles.set(
      MathUtils.clamp(angles.x - down * RADIANS_PER_PIXEL, -1.55, 1.55),
      angles.y - right * RADIANS_PER_PIXEL,
      0,
    );
    this.focus(new Vector3(0, 0, -this.#orbit.getDistance()).applyEuler(angles).add(this.camera.position));
  }

  /** `step` is in the camera's frame, in units of the distance to the target. */
  #move(step: Vector3): void {
    const unit = Math.max(this.#orbit.getDistance(), Math.min(2, this.#bounds.radius));
    step.applyQuaternion(this.camera.quaternion).multiplyScalar(unit);
    this.camera.position.add(step);
    this.focus(step.add(this.#orbit.target));
  }

  #onKey(event: KeyboardEvent): void {
    this.#hurrying = event.shiftKey;
    if (event.type === "keyup") this.#held.delete(event.code);
    else if (event.code in MOVES && !isTaken(event)) this.#held.add(event.code);
    if (this.#lastStepMs === undefined) this.#step();
  }

  #step(): void {
    const now = performance.now();
    const seconds = Math.min((now - (this.#lastStepMs ?? now - 16)) / 1000, 0.1);
    this.#lastStepMs = this.#held.size > 0 ? now : undefined;
    if (this.#held.size === 0) return;
    const step = new Vector3();
    for (const code of this.#held) step.add(MOVES[code] ?? new Vector3());
    this.#move(step.setLength(seconds * (this.#hurrying ? 2 : 0.5)));
    requestAnimationFrame(() => this.#step());
  }
}

function startingView(bake: Bake): { ray: Raycaster; fov: number } | undefined {
  const view = (position: Vector3, forward: Vector3, up: Vector3, fov: number) => {
    // An orbit keeps +Y up. Looking straight down, only a slight tilt tells it which way to face.
    forward.addScaledVector(up, -1e-4 * forward.y);
    return { ray: new Raycaster(position, forward.normalize()), fov };
  };
  if (bake.manifest.camera) {
    const { position, forward, up, yfov } = bake.manifest.camera;
    return view(
      new Vector3(...position),
      new Vector3(...forward),
      new Vector3(...up),
      MathUtils.radToDeg(yfov),
    );
  }
  const own = bake.scene.getObjectByProperty("isPerspectiveCamera", true);
  if (!(own instanceof PerspectiveCamera)) return undefined;
  const up = new Vector3(0, 1, 0).transformDirection(own.matrixWorld);
  return view(own.getWorldPosition(new Vector3()), own.getWorldDirection(new Vector3()), up, own.fov);
}
