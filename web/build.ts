// Bundles the pages, and writes them as the C++ file that its argument names.

import { mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, extname } from "node:path";
import { type BuildOptions, build } from "esbuild";

const MEDIA_TYPES: Record<string, string> = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".svg": "image/svg+xml",
};

const shared = {
  bundle: true,
  entryNames: "[name]",
  format: "esm",
  outdir: "pages",
  preserveSymlinks: true,
  target: "es2022",
  write: false,
} as const satisfies BuildOptions;

const pages = await build({
  ...shared,
  entryPoints: [
    ...["dashboard", "viewer"].flatMap((page) =>
      ["html", "tsx", "css"].map((type) => `src/${page}/${page}.${type}`),
    ),
    "src/shared/icon.svg",
  ],
  loader: { ".html": "copy", ".svg": "copy" },
  minify: true,
});
// For other people's pages, which bring their own three.js.
const loader = await build({
  ...shared,
  entryPoints: ["src/loader/lightmap-loader.ts"],
  packages: "external",
});

function literal(bytes: Uint8Array): string {
  const escaped = Buffer.from(bytes)
    .toString("latin1")
    .replace(/[^ -~]|["?\\]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return `{"${escaped}", ${bytes.length}}`;
}

const files = [...pages.outputFiles, ...loader.outputFiles].map(
  ({ path, contents }) => `{"/${basename(path)}", "${MEDIA_TYPES[extname(path)]}", ${literal(contents)}},`,
);
const target = process.argv[2] ?? "embedded.cc";
mkdirSync(dirname(target), { recursive: true });
writeFileSync(
  target,
  `#include "coordinator/web/embedded.h"

std::span<const bakefarm::EmbeddedFile> bakefarm::EmbeddedFiles() {
  static constexpr EmbeddedFile kFiles[] = {
${files.join("\n")}
  };
  return kFiles;
}
`,
);
