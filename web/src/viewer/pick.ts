import {
  type Color,
  type Intersection,
  Mesh,
  type Object3D,
  type Raycaster,
  Triangle,
  Vector2,
  Vector3,
} from "three";
import type { Bake } from "../loader/lightmap-loader.ts";
import { luminance, readBilinear } from "./texels.ts";

export interface Reading {
  page: number;
  texel: Vector2;
  texelSizeM: number;
  lux: number;
  /** Irradiance over π. */
  light: Color;
}

export interface Pick {
  name: string;
  material: string;
  point: Vector3;
  /** Absent if the surface has no lightmap. */
  reading?: Reading;
}

export function firstHit(ray: Raycaster, scene: Object3D): Intersection<Mesh> | undefined {
  const meshes: Mesh[] = [];
  scene.traverseVisible((object) => object instanceof Mesh && meshes.push(object));
  return ray.intersectObjects<Mesh>(meshes, false)[0];
}

export function describeHit(bake: Bake, { object, face, point, uv1 }: Intersection<Mesh>): Pick {
  const instance = bake.instances.find(({ meshes }) => meshes.some((mesh) => mesh === object));
  const material = instance?.meshes.find((mesh) => mesh === object)?.material;
  const pick = {
    name: instance?.id ?? object.userData.name ?? object.name,
    material: [object.material].flat()[0]?.name ?? "",
    point,
  };
  const page = bake.pages[instance?.page ?? -1];
  const transform = material?.lightMap;
  if (!instance || !page || !transform || !face || !uv1) return pick;

  const size = new Vector2(page.image.width, page.image.height);
  const inTexels = (uv: Vector2) => uv.multiply(transform.repeat).add(transform.offset).multiply(size);
  const area = (corner: (vertex: number) => Vector3) =>
    new Triangle(corner(face.a), corner(face.b), corner(face.c)).getArea();
  const uvs = object.geometry.getAttribute("uv1");
  const squareMetres = area((vertex) => object.localToWorld(object.getVertexPosition(vertex, new Vector3())));
  const texels = area(
    (vertex) => new Vector3(...inTexels(new Vector2(uvs.getX(vertex), uvs.getY(vertex))), 0),
  );
  const texel = inTexels(uv1.clone());
  const light = readBilinear(page, texel).multiplyScalar(bake.manifest.intensity);
  const texelSizeM = Math.sqrt(squareMetres / texels);
  return {
    ...pick,
    reading: {
      page: instance.page,
      texel: texel.floor(),
      texelSizeM,
      lux: Math.PI * luminance(light),
      light,
    },
  };
}
