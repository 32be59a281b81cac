// The light at any point, from the probes of all tiles.

import { SphericalHarmonics3, Vector3 } from "three";
import { Chunks, record } from "./chunks.ts";
import { type Files, once, type Tile } from "./files.ts";
import { lampHarmonics, SH_COUNT } from "./harmonics.ts";
import { IncomingLight } from "./incoming-light.ts";
import { ProbeVolume } from "./probe-volume.ts";
import type { Sources } from "./sources.ts";

const SH_FLOATS = 3 * SH_COUNT;
const BEAM_FLOATS = 6;

/** What a sky brings through one probe's transfer matrix. */
function transferred(matrices: Float32Array, probe: number, sky: SphericalHarmonics3): SphericalHarmonics3 {
  const light = new SphericalHarmonics3();
  sky.coefficients.forEach((factor, k) => {
    const row = new SphericalHarmonics3().fromArray(record(matrices, probe * SH_COUNT + k, SH_FLOATS));
    for (const coefficient of row.coefficients) coefficient.multiply(factor);
    light.add(row);
  });
  return light;
}

function addStored(light: IncomingLight, soft: Float32Array, beams: Float32Array, weight: number): void {
  light.soft.addScaledSH(new SphericalHarmonics3().fromArray(soft), weight);
  for (let at = 0; at < beams.length; at += BEAM_FLOATS) {
    const colour = new Vector3().fromArray(beams, at + 3).multiplyScalar(weight);
    light.addBeam(new Vector3().fromArray(beams, at), colour);
  }
}

function addRelit(
  light: IncomingLight,
  transfer: Chunks,
  probe: number,
  weight: number,
  sources: Sources,
): void {
  const { groups, day } = sources;
  const [direct, bounced, stored] = [
    transfer.floats("SKYD"),
    transfer.floats("SKYB"),
    transfer.floats("GRPS"),
  ];
  const probes = direct.length / (SH_COUNT * SH_FLOATS);
  groups.forEach((on, group) => {
    const own = record(stored, probe * groups.length + group, stored.length / (probes * groups.length));
    addStored(light, own, own.subarray(SH_FLOATS), weight * on);
  });
  if (!day) return;
  for (const matrices of [direct, bounced])
    light.soft.addScaledSH(transferred(matrices, probe, day.sky), weight);
  const sun = lampHarmonics(day.toSun, day.sunLux);
  const mean = ({ coefficients: [first = new Vector3()] }: SphericalHarmonics3) =>
    first.x + first.y + first.z;
  // Three bands of a sun ring below 0, which must not darken the rest.
  const bounce = transferred(bounced, probe, sun);
  if (mean(bounce) > 0) light.soft.addScaledSH(bounce, weight);
  const seen = mean(transferred(direct, probe, sun)) / mean(sun);
  if (seen > 0) light.sunShare += weight * Math.min(seen, 1);
}

export class ProbeField {
  readonly #load: () => Promise<{ volume: ProbeVolume; transfer: () => Promise<Chunks> }[]>;

  constructor(files: Files, tiles: Tile[]) {
    const read = async (name: string, magic: string) => new Chunks(name, magic, await files.bytes(name));
    this.#load = once(() =>
      Promise.all(
        tiles.map(async ({ probes = "", transfer = "" }) => ({
          volume: new ProbeVolume(await read(probes, "BFPR")),
          // These are far larger, so only the tiles in use have theirs.
          transfer: once(() => read(transfer, "BFPT")),
        })),
      ),
    );
  }

  /** A day's direct sun is left to the shadow map. */
  async lightAt(point: Vector3, sources?: Sources): Promise<IncomingLight> {
    const light = new IncomingLight();
    const tiles = await this.#load();
    const nearest = Math.min(...tiles.map(({ volume }) => volume.distanceTo(point)));
    const [best] = tiles
      .filter(({ volume }) => volume.distanceTo(point) === nearest)
      .map((tile) => ({
        ...tile,
        ...tile.volume.blendAt(point),
        holds: Number(tile.volume.tileHolds(point)),
      }))
      .sort((a, b) => b.holds - a.holds || a.cellSizeM - b.cellSizeM);
    if (!best) return light;
    const transfer = sources && (await best.transfer());
    const { chunks, count } = best.volume;
    const beams = chunks.floats("BEAM");
    for (const { index, weight } of best.probes) {
      if (transfer) addRelit(light, transfer, index, weight, sources);
      else {
        const soft = record(chunks.floats("SOFT"), index, SH_FLOATS);
        addStored(light, soft, record(beams, index, beams.length / count), weight);
      }
    }
    return light;
  }
}
