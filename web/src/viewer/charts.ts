import { BufferAttribute, type BufferGeometry } from "three";

/**
 * Gives the primitives of one mesh a "chart" attribute, which is equal where triangles are joined in the
 * lightmap. Vertices that were split for another reason have equal UVs, so those count as one.
 */
export function numberCharts(primitives: BufferGeometry[]): void {
  const parents: number[] = [];
  const root = (corner: number): number => {
    let at = corner;
    for (let up = parents[at] ?? at; up !== at; up = parents[at] ?? at) {
      parents[at] = parents[up] ?? up;
      at = up;
    }
    return at;
  };

  const cornerAt = new Map<string, number>();
  const joined = primitives.map((geometry) => {
    const uvs = geometry.getAttribute("uv1");
    const corners = Array.from({ length: uvs.count }, (_, vertex) => {
      const key = `${uvs.getX(vertex)} ${uvs.getY(vertex)}`;
      const corner = cornerAt.get(key) ?? cornerAt.size;
      cornerAt.set(key, corner);
      return corner;
    });
    const rootAt = (index: number) => root(corners[geometry.index?.getX(index) ?? index] ?? 0);
    for (let index = 0; index < (geometry.index ?? uvs).count; ++index) {
      parents[rootAt(index)] = rootAt(index - (index % 3));
    }
    return { geometry, corners };
  });

  const numbers = new Map<number, number>();
  const numberOf = (corner: number) => {
    const number = numbers.get(root(corner)) ?? numbers.size;
    numbers.set(root(corner), number);
    return number;
  };
  for (const { geometry, corners } of joined) {
    geometry.setAttribute("chart", new BufferAttribute(Float32Array.from(corners, numberOf), 1));
  }
}
