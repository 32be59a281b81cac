import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, type TestContext, test } from "node:test";
import type { Page } from "playwright-core";
import { MathUtils, SphericalHarmonics3, Vector3 } from "three";
import { BALL_COLOUR, BALL_RADIUS_M } from "../src/viewer/lighting/ball.ts";
import { dayAt } from "../src/viewer/lighting/day.ts";
import { coloursAt, launchChromium, openTab } from "./browser.ts";
import {
  LANTERN_AT,
  PROP_AT,
  ROUGHNESS,
  SUN_TILT,
  writeGlossy,
  writeOpen,
  writeWalled,
} from "./lighting-scenes.ts";
import { Program, run, scratch } from "./processes.ts";
import { QUICKLY } from "./scenes.ts";

const browser = await launchChromium();
after(() => browser.close());

const bake = (scene: string, folder: string, flags: string) =>
  run(["bake", scene, "-o", folder, ...flags.split(" "), ...QUICKLY]);
await bake(writeGlossy(), "glossy", "--sky 0,0,0 --outputs directional");
await bake(writeOpen(), "open", "--sky 1,1,1 --outputs prt,probes,vertex --probe-spacing 1");
await bake(writeWalled(), "walled", "--sky 0.1,0.2,0.3 --outputs prt,probes --probe-spacing 1");

const SIDE = 300;
const EYE = new Vector3(0, 4, 0);
const floor = (x: number, z: number) => new Vector3(x, 0, z);
const grey = (level: number) => new Vector3().setScalar(level);
const onScreen = ({ x, y, z }: Vector3): [number, number] => [0.5 + x / (EYE.y - y), 0.5 + z / (EYE.y - y)];

/** The viewer on one folder, exposed so that `white` just fits. */
class Screen {
  readonly page: Page;
  readonly #white: number;
  readonly #context: TestContext;

  static async open(context: TestContext, folder: string, white: number, query = ""): Promise<Screen> {
    const server = new Program(["view", folder]);
    const url = `${await server.url()}/?highlights=clip&exposure=${-Math.log2(white)}&${query}`;
    const { page, faults } = await openTab(browser, url, { width: 700, height: 480 });
    // The canvas is square, so the floor fills it.
    await page.locator(".view").evaluate(({ style }, side) => {
      style.width = style.height = `${side}px`;
    }, SIDE);
    context.after(async () => {
      await page.close();
      await server.stop();
      assert.deepEqual(faults, []);
    });
    return new Screen(context, page, white);
  }

  private constructor(context: TestContext, page: Page, white: number) {
    this.#context = context;
    this.page = page;
    this.#white = white;
  }

  async set(switches: Record<string, boolean>): Promise<void> {
    for (const [name, on] of Object.entries(switches))
      await this.page.getByLabel(name, { exact: true }).setChecked(on);
  }

  async read(points: Vector3[]): Promise<Vector3[]> {
    const colours = await coloursAt(this.page, points.map(onScreen));
    return colours.map((colour) => new Vector3(...colour).multiplyScalar(this.#white));
  }

  /** Each channel is within 3% of the brightest that is expected at any of the points. */
  async expect(what: string, checks: [point: Vector3, expected: Vector3][]): Promise<void> {
    const shown = await this.read(checks.map(([point]) => point));
    const expected = checks.flatMap(([, colour]) => colour.toArray());
    const misses = shown
      .flatMap((colour) => colour.toArray())
      .map((value, i) => Math.abs(value - (expected[i] ?? 0)));
    const error = Math.max(...misses) / Math.max(...expected);
    this.#context.diagnostic(`${what}: ${(100 * error).toFixed(1)}%`);
    assert.ok(error <= 0.03, `${what}: ${JSON.stringify(shown)} is not ${expected}`);
  }
}

/** Points on a ball that the eye sees, each with what `bakefarm probe` gives for its normal. */
async function probed(folder: string, ball: Vector3): Promise<[Vector3, Vector3][]> {
  const toEye = EYE.clone().sub(ball).normalize();
  const normals = [floor(0, 0), floor(0.7, 0), floor(-0.7, 0), floor(0, 0.7)].map((lean) =>
    lean.add(toEye).normalize(),
  );
  const probe = new Program(["probe", folder]);
  probe.child.stdin?.end(normals.map((normal) => `${[...ball, ...normal].join(" ")}\n`).join(""));
  assert.equal(await probe.exited, 0, probe.messages);
  const lines = probe.output.trim().split("\n");
  return normals.map((normal, i) => [
    ball.clone().addScaledVector(normal, BALL_RADIUS_M),
    new Vector3(...(lines[i]?.split(/\s+/).map(Number) ?? [])),
  ]);
}

/** At its middle, which is halfway from vertex 0 to vertex 2. Without noise it would be 1/2 + 3/4 cos. */
function opennessOfProp(direction: Vector3): number {
  const file = readFileSync(join(scratch, "open", "vertex_0.bin"));
  const open = (vertex: number, i: number) =>
    file.readFloatLE(file.indexOf("OPEN") + 8 + 4 * (9 * vertex + i));
  const basis: number[] = [];
  SphericalHarmonics3.getBasisAt(direction, basis);
  const openness = basis.reduce((sum, y, i) => sum + (y * (open(0, i) + open(2, i))) / 2, 0);
  assert.ok(openness < 0.95, "the test needs a direction that is dimmed");
  return openness;
}

test("a normal map follows the cosine law, and a highlight has the strength of GGX", async (t) => {
  const screen = await Screen.open(t, "glossy", 1.5);
  const [bumpy, mirror] = [floor(-1, 1), floor(EYE.y * Math.tan(SUN_TILT), 0)];
  const flat = Math.cos(SUN_TILT);
  await screen.expect("highlight", [[mirror, grey(flat + 0.04 / (4 * ROUGHNESS ** 4 * flat))]]);
  await screen.set({ "Specular highlights": false });
  await screen.expect("normal map", [
    [bumpy, grey(Math.cos(SUN_TILT + Math.PI / 6))],
    [mirror, grey(flat)],
  ]);
  await screen.set({ "Normal maps": false });
  await screen.expect("no normal map", [[bumpy, grey(flat)]]);
  assert.equal(await screen.page.getByLabel(/Time of day|Moving ball/).count(), 0);
});

test("groups switch, props have their own light, and the day moves the sun and its shadows", async (t) => {
  const screen = await Screen.open(t, "open", 3.5, "mode=light");
  const [under, clear] = [floor(LANTERN_AT.x, LANTERN_AT.z), floor(1.2, -1.2)];
  const lantern = 1 / LANTERN_AT.y ** 2;
  await screen.expect("as baked", [
    [under, grey(2 + lantern)],
    [PROP_AT, grey(2)],
  ]);
  await screen.set({ lantern: false });
  await screen.expect("sun and sky", [
    [under, grey(2)],
    [PROP_AT, grey(2)],
  ]);
  await screen.set({ lantern: true, sun: false, sky: false });
  await screen.expect("lantern", [[under, grey(lantern)]]);

  await screen.set({ lantern: false, sun: true, "Time of day": true });
  await screen.page.getByLabel("Hour").fill("16.4");
  const { toSun, sunLux, sky } = dayAt(16.4, Math.PI);
  const sunlit = sunLux.clone().multiplyScalar(toSun.y / Math.PI);
  const shadow = PROP_AT.clone().addScaledVector(toSun, -PROP_AT.y / toSun.y);
  await screen.expect("sun", [
    [clear, sunlit],
    [shadow, grey(0)],
    [PROP_AT, sunlit.clone().multiplyScalar(opennessOfProp(toSun))],
  ]);
  await screen.set({ sun: false, sky: true });
  await screen.expect("sky", [
    [clear, sky.getIrradianceAt(new Vector3(0, 1, 0), new Vector3()).divideScalar(Math.PI)],
  ]);
});

test("in even light, a ball takes its form factor from the floor and gives back its colour", async (t) => {
  const ball = new Vector3(0.8, 0.32, -0.8);
  const screen = await Screen.open(t, "open", 1.2, `mode=light&off=sun&off=lantern&ball=${[...ball]}`);
  const points = [floor(0.55, -0.55), floor(0.8, -0.2)];
  await screen.expect(
    "screen-space GI",
    points.map((point) => {
      const formFactor = (BALL_RADIUS_M ** 2 * ball.y) / point.distanceTo(ball) ** 3;
      return [point, grey(1).lerp(new Vector3().setFromColor(BALL_COLOUR), formFactor)];
    }),
  );
  await screen.set({ "Screen-space GI": false });
  await screen.expect(
    "no GI",
    points.map((point) => [point, grey(1)]),
  );
});

test("the ball matches bakefarm probe on both sides of a wall, and relit light matches bakefarm relight", async (t) => {
  const [west, east] = [new Vector3(0.1, 0.35, -0.6), new Vector3(0.95, 0.35, 0.5)];
  const screen = await Screen.open(t, "walled", 2, `mode=light&ball=${[...west]}`);
  await screen.set({ "Screen-space GI": false });
  await screen.expect("probes", await probed("walled", west));

  const { x = 0, y = 0 } = (await screen.page.locator("canvas").boundingBox()) ?? {};
  for (const [point, button] of [
    [west, "down"],
    [east, "up"],
  ] as const) {
    const [across, down] = onScreen(point);
    await screen.page.mouse.move(x + SIDE * across, y + SIDE * down);
    await screen.page.mouse[button]();
  }
  const dragged = new Vector3(
    ...(await Promise.all(
      [..."XYZ"].map(async (axis) => Number(await screen.page.getByLabel(`Ball ${axis}`).inputValue())),
    )),
  );
  assert.ok(dragged.distanceTo(east) < 0.15, `${[...dragged]}`);
  await screen.expect("probes behind the wall", await probed("walled", dragged));

  const { toSun, sunLux } = dayAt(16, Math.PI);
  const angles = [Math.asin(toSun.y), Math.atan2(toSun.x, -toSun.z) + 2 * Math.PI].map(MathUtils.radToDeg);
  const flags = `--sky 0,0,0 --group other=0 --sun-mode bounce --sun ${[...angles, ...sunLux]}`;
  await run(["relight", "walled", "-o", "relit", ...flags.split(" ")]);
  const points = [floor(0.3, 0.8), floor(-0.6, 0.5)];
  const relit = await Screen.open(t, "relit", 1, "mode=light");
  const bounces = await relit.read(points);
  await relit.page.close();
  assert.ok((bounces[0]?.x ?? 0) > 0.1);
  for (const [axis, name] of [..."XYZ"].entries()) {
    await screen.page.getByLabel(`Ball ${name}`).fill(`${west.getComponent(axis)}`);
    await screen.page.keyboard.press("Enter");
  }
  await screen.set({ "Time of day": true, sky: false, other: false });
  await screen.page.getByLabel("Hour").fill("16");
  await screen.expect(
    "the sun's bounce",
    points.map((point, i) => [
      point,
      sunLux
        .clone()
        .multiplyScalar(toSun.y / Math.PI)
        .add(bounces[i] ?? grey(0)),
    ]),
  );
  await screen.expect(
    "relit probes",
    (await probed("relit", west)).map(([point, bounce]) => {
      const cosine = point.clone().sub(west).normalize().dot(toSun);
      return [point, bounce.addScaledVector(sunLux, Math.max(cosine, 0) / Math.PI)];
    }),
  );
});
