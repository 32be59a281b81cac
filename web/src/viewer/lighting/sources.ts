import { type Day, dayAt } from "./day.ts";

/** What shines, where that is not what was baked. */
export interface Sources {
  /** 1 or 0 for each of the manifest's `light_groups`. */
  groups: number[];
  /** Stands in for the groups `sky` and `sun`. */
  day?: Day;
}

export function chooseSources(
  names: string[],
  { off, hour }: { off: string[]; hour?: number },
  noonLux: number,
): Sources | undefined {
  const day = hour === undefined ? undefined : dayAt(hour, noonLux);
  if (off.includes("sky")) day?.sky.zero();
  if (off.includes("sun")) day?.sunLux.setScalar(0);
  const dark = day ? [...off, "sky", "sun"] : off;
  const groups = names.map((name) => Number(!dark.includes(name)));
  return groups.includes(0) ? { groups, day } : undefined;
}
