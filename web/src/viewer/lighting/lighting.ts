// Puts a bake's extra outputs to use. A plain bake has no Lighting.

import {
  Box3,
  DoubleSide,
  type Material,
  Mesh,
  type MeshLambertMaterial,
  Sphere,
  type Texture,
  type Vector3,
  type WebGLRenderer,
} from "three";
import type { Bake } from "../../loader/lightmap-loader.ts";
import { luminance, medianLight } from "../texels.ts";
import { BALL_ROUGHNESS, Ball } from "./ball.ts";
import { directionalPart } from "./directional.ts";
import type { Files, Outputs } from "./files.ts";
import { Finishes } from "./finish.ts";
import { IncomingLight } from "./incoming-light.ts";
import type { Part } from "./part.ts";
import { ProbeField } from "./probe-field.ts";
import { loadProps, type Prop } from "./props.ts";
import { ScreenGi } from "./screen-gi.ts";
import { chooseSources, type Sources } from "./sources.ts";
import { Sun } from "./sun.ts";
import { Transfer } from "./transfer.ts";
import { type Offer, offerOf, type Wishes } from "./wishes.ts";

/** As strong as the baked sun, or else bright beside the baked light, so that one exposure serves. */
function noonLux({ pages }: Bake, { sun, intensity }: Outputs): number {
  const [r, g, b] = sun?.lux ?? [0, 0, 0];
  return luminance({ r, g, b }) || 2 * Math.PI * (medianLight(pages) ?? 1) * intensity;
}

export class Lighting {
  readonly offer: Offer;
  readonly #bake: Bake;
  readonly #directional: Texture[];
  readonly #props: Prop[];
  readonly #noonLux: number;
  readonly #finishes = new Finishes();
  readonly #ball = new Ball();
  readonly #sun: Sun;
  readonly #screenGi: ScreenGi;
  readonly #transfer?: Transfer;
  readonly #probes?: ProbeField;
  #wantsScreenGi = false;
  #lastOnProps?: { key: string; lights: (IncomingLight | undefined)[] };

  static async load(files: Files, bake: Bake): Promise<Lighting | undefined> {
    const outputs: Outputs = bake.manifest;
    const { directional, probes, vertex, groups } = offerOf(outputs);
    if (!directional && !probes && !vertex && groups.length === 0) return undefined;
    const [pages, props] = await Promise.all([
      Promise.all(outputs.pages.flatMap((page) => (page.directional ? [files.png(page.directional)] : []))),
      loadProps(files, outputs.tiles?.flatMap((tile) => tile.vertex ?? []) ?? [], bake),
    ]);
    return new Lighting(files, bake, pages, props);
  }

  private constructor(files: Files, bake: Bake, directional: Texture[], props: Prop[]) {
    const outputs: Outputs = bake.manifest;
    this.offer = offerOf(outputs);
    this.#bake = bake;
    this.#directional = directional;
    this.#props = props;
    this.#noonLux = noonLux(bake, outputs);
    this.#sun = new Sun(bake.scene, new Box3().setFromObject(bake.scene).getBoundingSphere(new Sphere()));
    this.#screenGi = new ScreenGi(this.#ball, this.#sun);
    if (this.offer.groups.length > 0) this.#transfer = new Transfer(files, outputs);
    if (this.offer.probes)
      this.#probes = new ProbeField(files, outputs.tiles?.filter((tile) => tile.probes) ?? []);
  }

  /** Readies the meshes, and says what the shader of each needs. `originals` are the file's materials. */
  dress(originals: WeakMap<Material, Material>): Map<Mesh, Part[]> {
    this.#bake.scene.traverse((object) => {
      if (!(object instanceof Mesh)) return;
      object.castShadow = !object.material.transparent;
      // To the baker, both sides of a face block light.
      object.material.shadowSide = DoubleSide;
    });
    const parts = new Map<Mesh, Part[]>();
    const sun = this.#transfer && this.#sun.part;
    const add = (mesh: Mesh, own: (Part | undefined)[]) => {
      const material = mesh.material as MeshLambertMaterial;
      const finish = this.#finishes.restore(material, originals.get(material));
      parts.set(
        mesh,
        [finish, ...own, sun].filter((part) => part !== undefined),
      );
    };
    for (const { meshes, page } of this.#bake.instances) {
      const directional = this.#directional[page];
      for (const mesh of meshes) {
        add(mesh, [
          this.#transfer?.groupsPart(page),
          directional && directionalPart({ value: directional }),
          this.#transfer?.dayPart(page),
          this.#probes && this.#screenGi.part,
        ]);
      }
    }
    for (const { meshes, part } of this.#props) for (const mesh of meshes) add(mesh, [part]);
    return parts.set(this.#ball.mesh, [this.#finishes.part(BALL_ROUGHNESS), this.#ball.part, this.#sun.part]);
  }

  /** Loads what the wishes need, and returns the step that shows them all at once. */
  async prepare(wishes: Wishes): Promise<() => void> {
    const sources = chooseSources(this.offer.groups, wishes, this.#noonLux);
    const [atBall, atProps] = await Promise.all([
      wishes.ball && this.#probes?.lightAt(wishes.ball, sources),
      this.#lightOnProps(wishes, sources),
      this.#transfer?.load(sources),
    ]);
    return () => {
      this.#finishes.uniforms.showsBumps.value = wishes.bumps;
      this.#finishes.uniforms.showsGloss.value = wishes.gloss;
      this.#transfer?.show(sources);
      this.#sun.show(sources?.day);
      this.#props.forEach((prop, i) => {
        prop.relit.value = atProps[i] !== undefined;
        if (atProps[i]) prop.light.show(atProps[i]);
      });
      const { mesh, light } = this.#ball;
      this.#wantsScreenGi = atBall !== undefined && wishes.screenGi;
      if (wishes.ball && atBall) {
        light.show(atBall);
        mesh.position.copy(wishes.ball);
        this.#bake.scene.add(mesh);
        mesh.updateMatrixWorld();
      } else mesh.removeFromParent();
    };
  }

  beforeDraw(renderer: WebGLRenderer, eye: Vector3, target: Vector3): void {
    this.#sun.aim(eye, target);
    this.#screenGi.capture(renderer, eye, this.#wantsScreenGi);
  }

  dispose(): void {
    for (const resource of [...this.#directional, this.#ball, this.#sun, this.#screenGi, this.#transfer]) {
      resource?.dispose();
    }
  }

  /** A forest is not looked up again whenever the ball moves. */
  async #lightOnProps(wishes: Wishes, sources?: Sources): Promise<(IncomingLight | undefined)[]> {
    const key = JSON.stringify([sources, wishes.propsByProbes]);
    if (this.#lastOnProps?.key === key) return this.#lastOnProps.lights;
    const lights = await Promise.all(this.#props.map((prop) => this.#lightOn(prop, wishes, sources)));
    this.#lastOnProps = { key, lights };
    return lights;
  }

  /** Nothing, if it keeps its baked light. With no probes, a day's sky is taken to be open. */
  async #lightOn(prop: Prop, wishes: Wishes, sources?: Sources): Promise<IncomingLight | undefined> {
    if (this.#probes && (sources || wishes.propsByProbes)) return this.#probes.lightAt(prop.top, sources);
    if (!sources?.day) return undefined;
    const light = new IncomingLight();
    light.soft.copy(sources.day.sky);
    return light;
  }
}
