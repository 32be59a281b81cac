// One tile's probes, and the lookup of docs/probes.md.

import { Box3, Vector3 } from "three";
import { type Chunks, record } from "./chunks.ts";

const [NODE, CUTS, BRIK] = [0, 1, 2];
const AXES = [0, 1, 2];
const kindOf = (link: number) => link >>> 30;
const indexOf = (link: number) => link & 0x3fffffff;
const NOTHING = 0xffffffff;

export interface Blend {
  /** Empty inside a solid. */
  probes: { index: number; weight: number }[];
  cellSizeM: number;
}

export class ProbeVolume {
  readonly chunks: Chunks;
  readonly count: number;
  readonly #origin: Vector3;
  readonly #box: Box3;
  readonly #corner: Vector3;
  readonly #sizeM: number;
  readonly #tileSizeM: number;
  readonly #root: number;
  readonly #given: boolean;

  constructor(chunks: Chunks) {
    this.chunks = chunks;
    this.count = chunks.floats("POSI").length / 3;
    const grid = new DataView(chunks.bytes("GRID"));
    const vector = (at: number) => new Vector3(...AXES.map((axis) => grid.getFloat32(at + 4 * axis, true)));
    this.#origin = new Vector3(...AXES.map((axis) => grid.getFloat64(8 * axis, true)));
    this.#box = new Box3(vector(24), vector(36));
    this.#corner = vector(48);
    this.#sizeM = grid.getFloat32(60, true);
    this.#tileSizeM = grid.getFloat32(68, true);
    this.#root = grid.getUint32(72, true);
    this.#given = grid.getUint32(76, true) !== 0;
  }

  distanceTo(point: Vector3): number {
    return this.#box.distanceToPoint(point.clone().sub(this.#origin));
  }

  tileHolds(point: Vector3): boolean {
    return [...point.clone().sub(this.#origin)].every((offset) => Math.abs(offset) <= this.#tileSizeM / 2);
  }

  blendAt(point: Vector3): Blend {
    const p = point.clone().sub(this.#origin).clamp(this.#box.min, this.#box.max);
    const corner = this.#corner.clone();
    let size = this.#sizeM;
    let link = this.#root;
    const [nodes, cuts] = [this.chunks.integers("NODE"), this.chunks.integers("CUTS")];
    // No path is longer than its table, unless the file is damaged.
    for (let left = nodes.length; left > 0 && kindOf(link) === NODE; --left) {
      size /= 2;
      const upper = new Vector3(
        ...AXES.map((axis) => Number(p.getComponent(axis) >= corner.getComponent(axis) + size)),
      );
      corner.addScaledVector(upper, size);
      link = record(nodes, indexOf(link), 8)[upper.x + 2 * upper.y + 4 * upper.z] ?? NOTHING;
    }
    for (let left = cuts.length; left > 0 && kindOf(link) === CUTS; --left) {
      const [x = 0, y = 0, z = 0, offset = 0] = record(this.chunks.floats("CUTS"), indexOf(link), 6);
      link = record(cuts, indexOf(link), 6)[p.dot({ x, y, z }) >= offset ? 4 : 5] ?? NOTHING;
    }
    if (kindOf(link) !== BRIK) return { probes: [], cellSizeM: size };

    const t = [...p.clone().sub(corner).divideScalar(size).clampScalar(0, 1)];
    const positions = this.chunks.floats("POSI");
    const probes = [...record(this.chunks.integers("BRIK"), indexOf(link), 8)].map((index, k) => ({
      index,
      weight: this.#given
        ? 1 / (p.distanceToSquared(new Vector3(...record(positions, index, 3))) + 1e-12)
        : t.reduce((product, share, axis) => product * ((k >> axis) & 1 ? share : 1 - share), 1),
    }));
    const total = probes.reduce((sum, { weight }) => sum + weight, 0);
    for (const probe of probes) probe.weight /= total;
    return { probes, cellSizeM: size };
  }
}
