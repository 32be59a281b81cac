// Normal maps and highlights from the `directional` output.

import type { IUniform, Texture } from "three";
import type { Part } from "./part.ts";

const BODY = /* glsl */ `
vec4 texel = texture2D(directionalPage, vLightMapUv);
vec3 toLamp = normalize(texel.rgb * 2.0 - 1.0);
// The back of a face shows the light of its front.
float side = gl_FrontFacing ? 1.0 : -1.0;
float atVertex = mix(saturate(side * dot(facing, toLamp)), 1.0, texel.a);
float atBump = mix(saturate(side * dot(bumped, toLamp)), 1.0, texel.a);
// The direction is that of all the baked light, so it counts for less as groups are switched off.
float trust = saturate(dot(light, vec3(1.0)) / max(dot(baked, vec3(1.0)), 1e-20));
if (gl_FrontFacing) gloss += trust * light * (1.0 - texel.a) / atVertex * glint(bumped, toEye, toLamp, roughness);
light *= mix(1.0, atBump / atVertex, trust);
`;

export function directionalPart(directionalPage: IUniform<Texture>): Part {
  const head = "uniform sampler2D directionalPage;";
  return { name: "directional", uniforms: { directionalPage }, head, body: BODY };
}
