export interface Mode {
  name: string;
  about: string;
  /** Its colour, from the variables and functions of shading.ts. */
  glsl: string;
  /** It shows light, which is exposed, and not a diagram. */
  exposed?: true;
  needsInspection?: true;
}

export const MODES = {
  lit: { name: "Lit", about: "Surface colour times baked light, plus emission.", glsl: "lit", exposed: true },
  light: {
    name: "Light only",
    about: "The lightmap, as if every surface were white.",
    glsl: "light",
    exposed: true,
  },
  direct: {
    name: "Direct",
    about: "Light straight from lamps, emitters and the sky.",
    glsl: "directPart(uv)",
    exposed: true,
    needsInspection: true,
  },
  indirect: {
    name: "Indirect",
    about: "Light that has bounced.",
    glsl: "max(baked - directPart(uv), 0.0)",
    exposed: true,
    needsInspection: true,
  },
  texels: {
    name: "Texel grid",
    about: "Each small square is a texel, and each tinted one is 8 by 8.",
    glsl: "clay * texelGrid(uv)",
  },
  charts: {
    name: "Charts",
    about: "Each piece of the atlas has its own colour.",
    glsl: "clay * vChartColor",
  },
  noise: {
    name: "Noise",
    about: "The standard error of each texel, before denoising.",
    glsl: "mix(clay, 1.0, 0.5) * (isRefilled(uv) ? GREY : noiseColor(uv))",
    needsInspection: true,
  },
  refilled: {
    name: "Refilled texels",
    about: "Pink texels are inside or behind geometry, and took their light from neighbours.",
    glsl: "clay * (isRefilled(uv) ? PINK : GREY)",
    needsInspection: true,
  },
} as const satisfies Record<string, Mode>;

export type ModeKey = keyof typeof MODES;

export const MODE_KEYS = Object.keys(MODES) as ModeKey[];

export function modeOf(key: ModeKey): Mode {
  return MODES[key];
}
