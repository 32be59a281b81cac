import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import type { Page } from "playwright-core";
import type { Manifest } from "../src/loader/lightmap-loader.ts";
import { coloursAt, launchChromium, openTab } from "./browser.ts";
import { Program, run, scratch, until } from "./processes.ts";
import { MARKUP, QUICKLY, SHADOWED, SUNLIGHT, writeScene } from "./scenes.ts";

const browser = await launchChromium();
after(() => browser.close());
await run(["bake", writeScene("open.gltf"), "-o", "open", "--sky", "1,1,1", ...QUICKLY]);
await run(["bake", writeScene("shadowed.gltf", SHADOWED), "-o", "shadowed", "--sky", "0,0,0", ...QUICKLY]);

// The canvas is square, so the floor fills it.
const VIEWPORT = { width: 232 + 428, height: 52 + 428 };
const NORTH_WEST: [number, number] = [0.12, 0.12];
const ELSEWHERE: [number, number][] = [
  [0.88, 0.12],
  [0.12, 0.88],
  [0.88, 0.88],
  [0.12, 0.38],
  [0.38, 0.12],
  [0.38, 0.38],
];

/** Shows `level` as linear 0.5, where too much light would show as well as too little. */
const exposedFor = (level: number) => `/?highlights=clip&exposure=${-Math.log2(2 * level)}`;

async function withViewer(
  folders: string[],
  query: string,
  check: (page: Page) => Promise<void>,
): Promise<void> {
  const server = new Program(["view", ...folders]);
  try {
    const { page, faults } = await openTab(browser, (await server.url()) + query, VIEWPORT);
    await check(page);
    assert.deepEqual(faults, []);
    await page.close();
  } finally {
    assert.equal(await server.stop(), 0);
  }
}

/** `expected` is in units of the level that was exposed for. */
async function assertShows(page: Page, points: [number, number][], expected: number): Promise<number[]> {
  const shown = (await coloursAt(page, points)).flat().map((channel) => 2 * channel);
  for (const value of shown) assert.ok(Math.abs(value - expected) <= 0.02, `${shown} is not ${expected}`);
  return shown;
}

async function measure(page: Page, [x, y]: [number, number]): Promise<string> {
  await page.locator("canvas").click({ position: { x: 428 * x, y: 428 * y } });
  const text = await page.getByRole("region", { name: "Surface" }).innerText();
  await page.keyboard.press("Escape");
  return text;
}

test("a white plane under a sky of 1 shows as linear 1, and measures π lux", (t) =>
  withViewer(["open"], exposedFor(1), async (page) => {
    const shown = await assertShows(page, [NORTH_WEST, ...ELSEWHERE], 1);
    t.diagnostic(`from ${Math.min(...shown)} to ${Math.max(...shown)}`);
    const text = await measure(page, [0.8, 0.1]);
    assert.ok(text.startsWith(MARKUP), text);
    assert.ok(Math.abs(Number(/([\d.]+) lux/.exec(text)?.[1]) / Math.PI - 1) < 0.02, text);
    assert.ok(Math.abs(Number(/([\d.]+) cm/.exec(text)?.[1]) / 12.5 - 1) < 0.1, text);

    await page.getByLabel("Direct", { exact: true }).check();
    await assertShows(page, ELSEWHERE, 1);
    await page.getByLabel("Indirect").check();
    await assertShows(page, ELSEWHERE, 0);
    await page.getByLabel("Charts").check();
    const [northWest, sameChart, another] = await coloursAt(page, [NORTH_WEST, [0.38, 0.38], [0.88, 0.88]]);
    assert.deepEqual(sameChart, northWest);
    assert.notDeepEqual(another, northWest);
  }));

test("a shadow lands in its corner, in light too bright for half floats", () =>
  withViewer(["shadowed"], exposedFor(SUNLIGHT), async (page) => {
    await assertShows(page, [NORTH_WEST], 0);
    await assertShows(page, ELSEWHERE, 1);
    assert.match(await measure(page, NORTH_WEST), /^North west\s+Illuminance\s+0 lux/);
    assert.match(await measure(page, [0.38, 0.12]), /314,000 lux/);

    // Moving west brings the shadow to the right.
    await page.keyboard.down("a");
    await until("the camera to move", async () => (await coloursAt(page, [NORTH_WEST]))[0]?.[0]);
    await page.keyboard.up("a");
  }));

test("the divider shows one bake on each side, and one from 0.1.0 opens without the modes it lacks", () => {
  cpSync(join(scratch, "open"), join(scratch, "old"), { recursive: true });
  const file = join(scratch, "old", "manifest.json");
  const { format, scenes, pages, instances }: Manifest = JSON.parse(readFileSync(file, "utf8"));
  writeFileSync(
    file,
    JSON.stringify({
      format,
      scenes,
      intensity: 0.5,
      pages: pages.map(({ lightmap }) => ({ lightmap })),
      instances,
    }),
  );
  return withViewer(["old", "open"], exposedFor(1), async (page) => {
    const divider = page.getByLabel("Divider");
    await divider.waitFor();
    await assertShows(page, [[0.3, 0.8]], 0.5);
    await assertShows(page, [[0.7, 0.8]], 1);
    await divider.fill("0.9");
    await assertShows(page, [[0.7, 0.8]], 0.5);
    assert.ok(await page.getByLabel("Noise").isDisabled());
  });
});

test("bake --view serves the bake until it is stopped", async () => {
  const bake = new Program(["bake", "open.gltf", "-o", "watched", "--sky", "1,1,1", "--view", ...QUICKLY]);
  try {
    const { page, faults } = await openTab(browser, (await bake.url()) + exposedFor(1), VIEWPORT);
    await page.getByLabel("Direct", { exact: true }).check();
    await assertShows(page, ELSEWHERE, 1);
    assert.deepEqual(faults, []);
  } finally {
    assert.equal(await bake.stop(), 0);
  }
});
