// What a browser on a job's page costs a bake of the gallery, with all of it on this one machine.

import { readFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { launchChromium, openTab, signIn } from "../tests/browser.ts";
import { TestFarm, until } from "../tests/processes.ts";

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

function coordinatorCpuSeconds(): number {
  const fields = readFileSync(`/proc/${farm.coordinator.child.pid}/stat`, "utf8").split(" ");
  return (Number(fields[13]) + Number(fields[14])) / 100;
}

/** With the worker drained in mid-bake, all that runs is the watching. Other load hardly changes this figure. */
async function measureCpu(): Promise<void> {
  const SECONDS = 20;
  const id = await farm.run(["bake", scene, "--detach"]);
  await until("a draft", async () => (await (await farm.fetch("/api/GetJob", { id })).json()).hasDraft);
  await farm.fetch("/api/DrainWorker", { id: hostname() });
  await page.goto(`${farm.url}/#/jobs/${id}`);
  await page.getByRole("img", { name: "Page 0" }).waitFor();
  const before = { coordinator: coordinatorCpuSeconds(), browser: await browserCpuSeconds() };
  await sleep(1000 * SECONDS);
  const share = (seconds: number) => `${((100 * seconds) / SECONDS).toFixed(1)}% of a core`;
  console.log(`coordinator ${share(coordinatorCpuSeconds() - before.coordinator)}`);
  console.log(`browser ${share((await browserCpuSeconds()) - before.browser)}`);
  await farm.fetch("/api/CancelJob", { id });
  await farm.fetch("/api/DrainWorker", { id: hostname(), undo: true });
}

await measureCpu();
const total = { open: 0, closed: 0 };
for (let run = 0; run < 2 * ROUNDS; ++run) {
  // Closed, open, open, closed, so that a drift cancels.
  const watched = run % 4 === 1 || run % 4 === 2;
  total[watched ? "open" : "closed"] += await bake(run + 1, watched);
}
if (ROUNDS > 0) console.log(`An open dashboard adds ${(100 * (total.open / total.closed - 1)).toFixed(1)}%`);
await Promise.all([browser.close(), farm.stop()]);
