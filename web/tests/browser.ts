import { execFileSync } from "node:child_process";
import { type Browser, chromium, type Page } from "playwright-core";
import { CLIENT_TOKEN, PATIENCE_MS } from "./processes.ts";

export function launchChromium(): Promise<Browser> {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--enable-unsafe-swiftshader"] });
}

export interface Tab {
  page: Page;
  /** Script errors, broken shaders, breaches of the content policy, and requests to anywhere else. */
  faults: string[];
}

/** The viewport is small, as WebGL runs on the CPU here. */
export async function openTab(
  browser: Browser,
  url: string,
  viewport = { width: 760, height: 480 },
): Promise<Tab> {
  const page = await browser.newPage({ viewport });
  const faults: string[] = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => {
    if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
      faults.push(message.text());
  });
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) faults.push(`it asked for ${request.url()}`);
  });
  await page.goto(url);
  return { page, faults };
}

export async function signIn(page: Page, token = CLIENT_TOKEN): Promise<void> {
  await page.getByLabel("Client token").fill(token);
  await page.keyboard.press("Enter");
}

export type Rgb = [number, number, number];

/** The linear colours on screen at points of the canvas, given in shares of its sides. */
export async function coloursAt(page: Page, points: [number, number][]): Promise<Rgb[]> {
  await page.locator(".view[aria-busy=false]").waitFor();
  await page.evaluate(() => new Promise(requestAnimationFrame));
  const png = [...(await page.locator("canvas").screenshot())];
  return page.evaluate(
    async ({ bytes, shares }) => {
      const image = await createImageBitmap(new Blob([Uint8Array.from(bytes)]));
      const canvas = new OffscreenCanvas(image.width, image.height).getContext("2d", {
        willReadFrequently: true,
      });
      canvas?.drawImage(image, 0, 0);
      const linear = (srgb: number) => (srgb <= 0.04045 ? srgb / 12.92 : ((srgb + 0.055) / 1.055) ** 2.4);
      return shares.map(([x, y]) => {
        const pixel = canvas?.getImageData(x * image.width, y * image.height, 1, 1).data ?? [];
        return [...pixel].slice(0, 3).map((byte) => linear(byte / 255)) as Rgb;
      });
    },
    { bytes: png, shares: points },
  );
}
