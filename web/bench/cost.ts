// Times a farm's bake of the gallery with and without a browser on the job's page, on this one machine.

import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { launchChromium, openTab, signIn } from "../tests/browser.ts";
import { TestFarm } from "../tests/processes.ts";

const ROUNDS = Number(process.env.ROUNDS ?? 4);
const scene = join(process.argv[2] ?? ".", "examples/gallery.glb");
const [browser, farm] = await Promise.all([launchChromium(), TestFarm.start()]);
farm.addWorker(navigator.hardwareConcurrency);
const { page } = await openTab(browser, farm.url, { width: 1280, height: 800 });
await signIn(page);
await page.getByText("No jobs yet").waitFor();
const session = await browser.newBrowserCDPSession();

async function browserCpuSeconds(): Promise<number> {
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  return processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
}

/** A new seed keeps the farm from reusing any light. */
async function bake(seed: number, watched: boolean): Promise<number> {
  await page.goto(watched ? farm.url : "about:blank");
  await sleep(500);
  const cpuBefore = await browserCpuSeconds();
  const id = await farm.run(["bake", scene, "--detach", "--seed", `${seed}`]);
  if (watched) await page.goto(`${farm.url}/#/jobs/${id}`);
  await farm.run(["jobs", "watch", id]);
  const job = await (await farm.fetch("/api/GetJob", { id })).json();
  const seconds = (Date.parse(job.finishTime) - Date.parse(job.createTime)) / 1000;
  const cpu = (await browserCpuSeconds()) - cpuBefore;
  console.log(`${watched ? "open  " : "closed"} ${seconds.toFixed(2)} s, browser's CPU ${cpu.toFixed(2)} s`);
  return seconds;
}

await farm.run(["bake", scene, "-o", "warm-up", "--quality", "preview"]);
const total = { open: 0, closed: 0 };
for (let run = 0; run < 2 * ROUNDS; ++run) {
  // Closed, open, open, closed, so that a drift cancels.
  const watched = run % 4 === 1 || run % 4 === 2;
  total[watched ? "open" : "closed"] += await bake(run + 1, watched);
}
console.log(`An open dashboard adds ${(100 * (total.open / total.closed - 1)).toFixed(1)}%`);
await Promise.all([browser.close(), farm.stop()]);
