// One visit, step by step, to a real coordinator and worker.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { hostname } from "node:os";
import { after, test } from "node:test";
import { coloursAt, launchChromium, openTab, signIn } from "./browser.ts";
import { TestFarm, until } from "./processes.ts";
import { MARKUP, QUICKLY, SHADOWED, writeScene } from "./scenes.ts";

const [browser, farm] = await Promise.all([launchChromium(), TestFarm.start()]);
after(() => Promise.all([browser.close(), farm.stop()]));
const { page, faults } = await openTab(browser, farm.url);
const button = (name: string) => page.getByRole("button", { name, exact: true });
const badge = (text: string) => page.locator(".badge").getByText(text, { exact: true });
const progress = async () =>
  Number(await page.getByRole("progressbar", { name: "Progress" }).getAttribute("value"));
const scene = writeScene("shadowed.gltf", SHADOWED);

test("it asks for the token, and then explains an empty farm", async () => {
  await signIn(page, "not-the-token-of-this-farm");
  await page.getByText("That token was refused").waitFor();
  await signIn(page);
  await page.getByText("No jobs yet").waitFor();
  await page.keyboard.press("2");
  await page.getByText("No workers yet").waitFor();
  await page.keyboard.press("1");
});

test("a job appears, moves, shows its draft, and obeys its orders", async () => {
  const slowly = ["--texel-size", "0.008", "--quality", "final"];
  const id = await farm.run(["bake", scene, "--detach", "--name", MARKUP, ...slowly]);
  await page.getByRole("link", { name: MARKUP }).waitFor();
  await page.getByText("No worker is taking tasks").waitFor();
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  assert.equal(await page.getByRole("heading", { level: 1 }).innerText(), MARKUP);
  await page.getByRole("img", { name: "Map of the tiles" }).waitFor();

  const before = await progress();
  farm.addWorker();
  // With its worker drained, the job stays a draft for as long as the browser takes.
  const job = async () => (await farm.fetch("/api/GetJob", { id })).json();
  await until("a draft", async () => (await job()).hasDraft);
  await farm.fetch("/api/DrainWorker", { id: hostname() });
  await until("progress", async () => (await progress()) > before);
  const thumbnail = page.getByRole("img", { name: "Page 0" });
  await until("a thumbnail", () => thumbnail.evaluate((image: HTMLImageElement) => image.naturalWidth));

  await page.getByRole("link", { name: "Open in 3D" }).click();
  await page.getByText("Draft ·").waitFor();
  const [shadow, sunlit] = await coloursAt(page, [
    [0.2, 0.12],
    [0.8, 0.88],
  ]);
  assert.ok(shadow && sunlit && sunlit[1] > 0.1 && shadow[1] < 0.01, `${shadow} and ${sunlit}`);
  await page.getByRole("link", { name: MARKUP }).click();

  await page.getByLabel("Priority").fill("7");
  await page.keyboard.press("Enter");
  await until("the priority", async () => (await job()).priority === 7);
  await button("Pause").click();
  await badge("Paused").waitFor();
  await button("Resume").click();
  await badge("Running").waitFor();
  await button("Cancel").click();
  await button("Cancel job").click();
  await badge("Cancelled").waitFor();
  await page.keyboard.press("2");
  await button("Put to work").click();
  await badge("Active").waitFor();
  await button("Drain").click();
  await badge("Drained").waitFor();
  await button("Put to work").click();
});

test("a finished job is found, downloaded and deleted", async () => {
  await farm.run(["bake", scene, "--detach", "--name", "Yard", ...QUICKLY]);
  await page.keyboard.press("1");
  await page.getByRole("link", { name: "Yard" }).waitFor();
  await page.keyboard.press("/");
  await page.keyboard.type("yar");
  await page.getByRole("link", { name: MARKUP }).waitFor({ state: "detached" });
  await page.getByRole("link", { name: "Yard" }).click();
  await badge("Succeeded").waitFor();

  const [download] = await Promise.all([page.waitForEvent("download"), button("Download").click()]);
  assert.equal(download.suggestedFilename(), "Yard.zip");
  assert.ok(readFileSync(await download.path()).includes("lightmap_0.exr"));
  await button("Delete").click();
  await button("Delete job").click();
  await page.getByRole("link", { name: MARKUP }).waitFor();
  assert.equal(await page.getByRole("link", { name: "Yard" }).count(), 0);
});

test("it says when the coordinator has gone, and has met no fault", async () => {
  await farm.stop();
  await page.getByText("What you see is out of date").waitFor();
  assert.deepEqual(faults, []);
});
