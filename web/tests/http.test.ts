import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { after, test } from "node:test";
import { CLIENT_TOKEN, Program, scratch, TestFarm, WORKER_TOKEN } from "./processes.ts";
import { QUICKLY, writeScene } from "./scenes.ts";

const farm = await TestFarm.start(["--http-host", "farm.test"]);
after(() => farm.stop());
farm.addWorker();
const { id } = JSON.parse(
  await farm.run(["bake", writeScene("open.gltf"), "-o", "out", "--json", ...QUICKLY]),
);
const DATA = [
  "/api/GetFarm",
  ...["files/manifest.json", "thumbnails/lightmap_0.exr", "output.zip"].map((rest) => `/jobs/${id}/${rest}`),
];

/** Unlike fetch, it sends any header and path to the coordinator as they are. */
async function statusOf(path: string, headers: Record<string, string> = {}): Promise<number> {
  const sent = request(farm.url, {
    path,
    method: path.startsWith("/api/") ? "POST" : "GET",
    headers: { authorization: `Bearer ${CLIENT_TOKEN}`, "content-type": "application/json", ...headers },
  });
  const [response] = await once(sent.end(), "response");
  return response.resume().statusCode;
}

test("all data need the client token, and the pages do not", async () => {
  for (const path of DATA) {
    assert.equal(await statusOf(path), 200, path);
    for (const authorization of ["", `Bearer ${WORKER_TOKEN}`])
      assert.equal(await statusOf(path, { authorization }), 401, path);
  }
  for (const path of ["/", "/viewer.html", "/lightmap-loader.js"])
    assert.equal(await statusOf(path, { authorization: "" }), 200);
});

test("other sites and foreign host names are refused, even with the token", async () => {
  const foreign: Record<string, string>[] = [
    { host: "other.test" },
    { host: "localhost.other.test" },
    { origin: "http://other.test" },
    { origin: "null" },
    { "sec-fetch-site": "cross-site" },
    { "sec-fetch-site": "same-site" },
  ];
  for (const path of ["/", ...DATA]) {
    for (const headers of foreign)
      assert.equal(await statusOf(path, headers), 403, `${path} ${Object.values(headers)}`);
    assert.equal(await statusOf(path, { host: "farm.test", origin: "http://farm.test" }), 200);
  }
  assert.equal(await statusOf("/api/GetFarm", { "content-type": "text/plain" }), 403, "a form can post this");
  assert.equal(
    await statusOf("/", { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" }),
    200,
    "a link",
  );
  const policy = (await fetch(farm.url)).headers.get("content-security-policy");
  assert.match(policy ?? "", /default-src 'self';.*frame-ancestors 'none'/);
});

test("only the files that a manifest names are served", async () => {
  for (const rest of [
    "files/../job.pb",
    "files/..%2Fjob.pb",
    "files/%2E%2E",
    "files/lightmap_7.exr",
    "thumbnails/scene.glb",
  ]) {
    assert.equal(await statusOf(`/jobs/${id}/${rest}`), 404, rest);
  }
});

test("a call that fails says why", async () => {
  for (const [method, body, status, cause] of [
    ["GetJob", { id: "none" }, 404, /no job "none"/],
    ["GetJob", { name: id }, 400, /name/],
    ["PauseJob", { id }, 409, /cannot be paused/],
    ["WatchJob", { id }, 404, /only over gRPC/],
  ] as const) {
    const response = await farm.fetch(`/api/${method}`, body);
    assert.equal(response.status, status);
    assert.match(await response.text(), cause);
  }
  assert.equal((await farm.fetch("/api/GetFarm")).status, 404, "a GET must not give orders");
});

test("the archive holds the output, byte for byte", async () => {
  const folder = join(scratch, "unzipped");
  mkdirSync(folder);
  writeFileSync(`${folder}.zip`, await (await farm.fetch(`/jobs/${id}/output.zip`)).bytes());
  execFileSync("cmake", ["-E", "tar", "xf", `${folder}.zip`], { cwd: folder });
  const contents = (path: string) => readdirSync(path).map((name) => [name, readFileSync(join(path, name))]);
  assert.deepEqual(contents(folder), contents(join(scratch, "out")));
});

test("view names what is wrong with its input", async () => {
  rmSync(join(scratch, "unzipped", "lightmap_0.exr"));
  for (const [args, cause] of [
    [["nowhere"], /nowhere: is not the output folder/],
    [["unzipped"], /lightmap_0.exr: is missing/],
    [["out", "--http", "0.0.0.0:0"], /only this machine/],
  ] as const) {
    const view = new Program(["view", ...args]);
    assert.equal(await view.exited, 2);
    assert.match(view.messages, cause);
  }
});
