import { FloatType, Raycaster, Vector2, type Vector3, WebGLRenderer, WebGLRenderTarget } from "three";
import { MODE_KEYS, type ModeKey } from "./modes.ts";
import { Navigation } from "./navigation.ts";
import { describeHit, firstHit, type Pick } from "./pick.ts";
import { look } from "./shading.ts";
import type { ShownBake } from "./shown-bake.ts";
import { luminance, quantile } from "./texels.ts";

export interface Picture {
  /** One, or two to compare. */
  bakes: ShownBake[];
  mode: ModeKey;
  exposureStops: number;
  softHighlights: boolean;
  /** The share of the width that the first bake has. */
  split: number;
  /** A point to mark. */
  marked?: Vector3;
}

/** Draws on the canvas, and only when something has changed. */
export class Stage {
  readonly navigation: Navigation;
  readonly #renderer: WebGLRenderer;
  readonly #marker: HTMLElement;
  #picture?: Picture;
  #due = false;

  constructor(canvas: HTMLCanvasElement, marker: HTMLElement) {
    this.#marker = marker;
    this.#renderer = new WebGLRenderer({ canvas, alpha: true, antialias: true });
    this.#renderer.shadowMap.enabled = true;
    this.navigation = new Navigation(canvas, () => this.#redraw());
    new ResizeObserver(() => this.#redraw()).observe(canvas);
    canvas.addEventListener("webglcontextrestored", () => this.#redraw());
  }

  show(picture: Picture): void {
    this.#picture = picture;
    this.#redraw();
  }

  /** Through a point of the canvas, given in shares of its sides. */
  rayAt(x: number, y: number): Raycaster {
    const ray = new Raycaster();
    ray.setFromCamera(new Vector2(2 * x - 1, 1 - 2 * y), this.navigation.camera);
    return ray;
  }

  /** What each bake has there. */
  pick(x: number, y: number): (Pick | undefined)[] {
    const ray = this.rayAt(x, y);
    return (this.#picture?.bakes ?? []).map(({ bake }) => {
      const hit = firstHit(ray, bake.scene);
      return hit && describeHit(bake, hit);
    });
  }

  /** A point in the air, short of what is in the middle of the view. */
  spotInView(): Vector3 {
    const { ray } = this.rayAt(0.5, 0.5);
    const distance = ray.origin.distanceTo(this.pick(0.5, 0.5)[0]?.point ?? this.navigation.target);
    return ray.at(Math.max(0.6 * distance, distance - 4), ray.origin.clone());
  }

  /** The exposure in stops that puts the median of the view on mid grey, as in preview.png. */
  meter({ bake, lighting }: ShownBake, mode: ModeKey): number {
    const SIDE = 48;
    const target = new WebGLRenderTarget(SIDE, SIDE, { type: FloatType });
    const pixels = new Float32Array(4 * SIDE * SIDE);
    this.#prepare({ mode: mode === "lit" ? "lit" : "light", exposureStops: 0, softHighlights: false });
    lighting?.beforeDraw(this.#renderer, this.navigation.camera.position, this.navigation.target);
    this.#renderer.setRenderTarget(target);
    this.#renderer.render(bake.scene, this.navigation.camera);
    this.#renderer.readRenderTargetPixels(target, 0, 0, SIDE, SIDE, pixels);
    this.#renderer.setRenderTarget(null);
    target.dispose();
    const levels = Array.from({ length: SIDE * SIDE }, (_, i) => {
      const [r = 0, g = 0, b = 0] = pixels.subarray(4 * i);
      return luminance({ r, g, b });
    });
    return Math.log2(Math.min(0.25 / (quantile(levels, 0.5) ?? 0.25), 1.5 / (quantile(levels, 0.9) ?? 1.5)));
  }

  #prepare({ mode, exposureStops, softHighlights }: Omit<Picture, "bakes" | "split">): void {
    const { clientWidth, clientHeight } = this.#renderer.domElement;
    this.navigation.project(clientWidth / clientHeight);
    look.mode.value = MODE_KEYS.indexOf(mode);
    look.exposure.value = 2 ** exposureStops;
    look.softHighlights.value = softHighlights;
  }

  #redraw(): void {
    if (this.#due) return;
    this.#due = true;
    requestAnimationFrame(() => {
      this.#due = false;
      if (this.#picture) this.#draw(this.#picture);
    });
  }

  #draw(picture: Picture): void {
    const renderer = this.#renderer;
    const { clientWidth: width, clientHeight: height } = renderer.domElement;
    if (
      renderer.getPixelRatio() !== devicePixelRatio ||
      !renderer.getSize(new Vector2()).equals(new Vector2(width, height))
    ) {
      renderer.setDrawingBufferSize(width, height, devicePixelRatio);
    }
    this.#prepare(picture);
    const edge = picture.bakes.length > 1 ? Math.round(picture.split * width) : width;
    renderer.setScissorTest(true);
    picture.bakes.forEach(({ bake, lighting }, side) => {
      lighting?.beforeDraw(renderer, this.navigation.camera.position, this.navigation.target);
      renderer.setScissor(side === 0 ? 0 : edge, 0, side === 0 ? edge : width - edge, height);
      renderer.render(bake.scene, this.navigation.camera);
    });
    const spot = picture.marked?.clone().project(this.navigation.camera);
    this.#marker.hidden = !spot || Math.abs(spot.z) > 1;
    if (spot)
      Object.assign(this.#marker.style, { left: `${50 + 50 * spot.x}%`, top: `${50 - 50 * spot.y}%` });
  }
}
