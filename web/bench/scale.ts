// Fills a real coordinator with jobs and with workers that only send heartbeats, and times the dashboard.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:http2";
import { join } from "node:path";
import { launchChromium, openTab, signIn } from "../tests/browser.ts";
import { TestFarm, WORKER_TOKEN } from "../tests/processes.ts";
import { writeScene } from "../tests/scenes.ts";

const JOBS = 10_000;
const WORKERS = 1000;
const version = readFileSync(join(process.argv[2] ?? ".", "common/version.h"), "utf8");
const taskRevision = Number(/kTaskRevision = (\d+)/.exec(version)?.[1]);
const farm = await TestFarm.start(["--max-queued-jobs", `${JOBS}`, "--task-lease", "1h"]);

const id = await farm.run(["bake", writeScene("floor.gltf"), "--detach"]);
const { spec } = await (await farm.fetch("/api/GetJob", { id })).json();
for (let job = 1; job < JOBS; ++job) {
  await (await farm.fetch("/api/SubmitJob", { spec, requestId: `${job}`, name: `Level ${job}` })).text();
  if (job % 1000 === 0) console.log(`${job} jobs after ${process.uptime().toFixed(0)} s`);
}

const link = connect(`http://${farm.address}`);
for (let worker = 0; worker < WORKERS; ++worker) {
  // A HeartbeatRequest with only its worker's id and revision, in gRPC's frame.
  const name = [0x0a, 9, ...Buffer.from(`node-${`${worker}`.padStart(4, "0")}`), 0x18, taskRevision];
  const message = [0x0a, name.length, ...name];
  const call = link.request({
    ":method": "POST",
    ":path": "/bakefarm.pb.WorkerApi/Heartbeat",
    "content-type": "application/grpc",
    te: "trailers",
    authorization: `Bearer ${WORKER_TOKEN}`,
  });
  await once(call.end(Uint8Array.of(0, 0, 0, 0, message.length, ...message)).resume(), "close");
}
link.close();

const browser = await launchChromium();
const { page } = await openTab(browser, farm.url, { width: 1280, height: 800 });
await signIn(page);
const session = await page.context().newCDPSession(page);
await session.send("Performance.enable", { timeDomain: "threadTicks" });

async function busySeconds(): Promise<number> {
  const { metrics } = await session.send("Performance.getMetrics");
  return metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN;
}

for (const [key, method, total] of [
  ["1", "ListJobs", JOBS],
  ["2", "ListWorkers", WORKERS],
] as const) {
  const POLLS = 4;
  await page.getByText("Free disk").waitFor();
  await page.keyboard.press(key);
  await page.getByText(`1 to 50 of ${total.toLocaleString("en")}`).waitFor();
  const before = await busySeconds();
  let slowestMs = 0;
  for (let poll = 0; poll < POLLS; ++poll) {
    const request = await page.waitForEvent("requestfinished", (sent) => sent.url().endsWith(method));
    slowestMs = Math.max(slowestMs, request.timing().responseEnd);
  }
  const busyMs = (1000 * ((await busySeconds()) - before)) / POLLS;
  console.log(
    `${method} of ${total}: answered within ${slowestMs.toFixed(0)} ms, ${busyMs.toFixed(0)} ms of the page's thread a poll`,
  );
}
await Promise.all([browser.close(), farm.stop()]);
