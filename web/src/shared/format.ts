const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const threeFigures = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

export const count = (value: number | string): string => whole.format(Number(value));
export const roughly = (value: number | string): string => compact.format(Number(value));
export const figure = (value: number): string => threeFigures.format(value);
export const percent = (share: number, decimals = 0): string => `${(100 * share).toFixed(decimals)}%`;
export const plural = (value: number | string, noun: string): string =>
  `${count(value)} ${noun}${Number(value) === 1 ? "" : "s"}`;

/** Turns "INSIDE_OUT" into "Inside out". */
export const label = (name: string): string => capitalised(name.toLowerCase().replaceAll("_", " "));
export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
export const messageOf = (error: unknown): string =>
  capitalised(error instanceof Error ? error.message : String(error));

export function bytes(value: number | string): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  const power = Math.max(0, Math.floor(Math.log2(Number(value)) / 10));
  return `${figure(Number(value) / 1024 ** power)} ${units[power]}`;
}

export function length(metres: number): string {
  if (metres < 0.01) return `${figure(metres * 1000)} mm`;
  return metres < 1 ? `${figure(metres * 100)} cm` : `${figure(metres)} m`;
}

export function duration(seconds: number): string {
  if (seconds < 10) return `${seconds.toFixed(1)} s`;
  const rounded = Math.round(seconds);
  const minutes = Math.floor(rounded / 60);
  if (minutes === 0) return `${rounded} s`;
  return minutes < 60
    ? `${minutes} min ${rounded % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function ago(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 24 * 60
    ? `${Math.floor(minutes / 60)} h ago`
    : `${plural(Math.floor(minutes / (24 * 60)), "day")} ago`;
}
