import { Vector3 } from "three";
import type { Outputs } from "./files.ts";

/** What the user has chosen. A bake ignores what it has no output for. */
export interface Wishes {
  bumps: boolean;
  gloss: boolean;
  ball?: Vector3;
  screenGi: boolean;
  propsByProbes: boolean;
  hour?: number;
  /** Names of light groups. */
  off: string[];
}

/** What a bake has the outputs for. */
export interface Offer {
  directional: boolean;
  probes: boolean;
  vertex: boolean;
  /** Empty without `prt`. */
  groups: string[];
}

export function offerOf({ pages, tiles = [], light_groups = [] }: Outputs): Offer {
  return {
    directional: pages.some((page) => page.directional),
    probes: tiles.some((tile) => tile.probes),
    vertex: tiles.some((tile) => tile.vertex),
    groups: pages.every((page) => page.groups) ? light_groups : [],
  };
}

export function linkedWishes(query: URLSearchParams): Wishes {
  const numbers = (name: string) =>
    query.get(name)?.split(",").map(Number.parseFloat).filter(Number.isFinite);
  const [ball, hour] = [numbers("ball"), numbers("hour")?.[0]];
  return {
    bumps: true,
    gloss: true,
    ball: ball?.length === 3 ? new Vector3(...ball) : undefined,
    screenGi: true,
    propsByProbes: false,
    hour: hour === undefined ? undefined : Math.min(Math.max(hour, 0), 24),
    off: query.getAll("off"),
  };
}
