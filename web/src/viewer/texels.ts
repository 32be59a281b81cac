import { Color, type DataTexture, DataUtils, MathUtils, type Vector2 } from "three";

function texelAt({ image: { data, width, height } }: DataTexture, x: number, y: number): Color {
  const at = 4 * (MathUtils.clamp(y, 0, height - 1) * width + MathUtils.clamp(x, 0, width - 1));
  const channel = (offset: number) => DataUtils.fromHalfFloat(data?.[at + offset] ?? 0);
  return new Color(channel(0), channel(1), channel(2));
}

/** `point` is in texels, whose centres are at half-integers. */
export function readBilinear(page: DataTexture, point: Vector2): Color {
  const low = point.clone().subScalar(0.5).floor();
  const weight = point.clone().subScalar(0.5).sub(low);
  const row = (y: number) => texelAt(page, low.x, y).lerp(texelAt(page, low.x + 1, y), weight.x);
  return row(low.y).lerp(row(low.y + 1), weight.y);
}

export function luminance({ r, g, b }: { r: number; g: number; b: number }): number {
  return 0.2126 * r + 0.7152 * g + 0.0722 * b;
}

/** Of the values above zero. */
export function quantile(values: number[], share: number): number | undefined {
  const sorted = Float32Array.from(values.filter((value) => value > 0)).sort();
  return sorted[Math.floor(share * sorted.length)];
}

export function medianLight(pages: DataTexture[]): number | undefined {
  const SIDE = 16;
  const levels = pages.flatMap((page) =>
    Array.from({ length: SIDE * SIDE }, (_, i) => {
      const x = Math.floor((((i % SIDE) + 0.5) * page.image.width) / SIDE);
      return luminance(texelAt(page, x, Math.floor((i * page.image.height) / (SIDE * SIDE))));
    }),
  );
  return quantile(levels, 0.5);
}
