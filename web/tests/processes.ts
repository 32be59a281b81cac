// Runs the real program, in a scratch folder that goes when the tests end.

import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const scratch = mkdtempSync(join(tmpdir(), "bakefarm-web-"));
const children: ChildProcess[] = [];
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(scratch, { recursive: true, force: true, maxRetries: 5 });
});

export const PATIENCE_MS = 90_000;

/** Asks until the answer is truthy. */
export async function until<T>(what: string, ask: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(100)) {
    const answer = await ask();
    if (answer) return answer;
  }
  throw new Error(`gave up waiting for ${what}`);
}

export class Program {
  readonly child: ChildProcess;
  readonly exited: Promise<number>;
  output = "";
  messages = "";

  constructor(args: string[], env: Record<string, string> = {}) {
    const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("BAKEFARM_"));
    this.child = spawn(process.env.BAKEFARM_PROGRAM ?? "bakefarm", args, {
      cwd: scratch,
      env: { ...Object.fromEntries(inherited), ...env },
    });
    children.push(this.child);
    this.child.stdout?.on("data", (text) => {
      this.output += text;
    });
    this.child.stderr?.on("data", (text) => {
      this.messages += text;
    });
    this.exited = once(this.child, "close").then(([code]) => code);
  }

  /** The first group of a pattern, once its messages match. */
  says(pattern: RegExp): Promise<string> {
    return until(`${pattern}`, () => {
      if (this.child.exitCode !== null) throw new Error(`it has exited, saying: ${this.messages}`);
      return pattern.exec(this.messages)?.[1];
    });
  }

  url(): Promise<string> {
    return this.says(/(http:\/\/[\d.]+:\d+)\D/);
  }

  stop(): Promise<number> {
    this.child.kill("SIGINT");
    return this.exited;
  }
}

/** Returns its standard output, and throws if it fails. */
export async function run(args: string[], env?: Record<string, string>): Promise<string> {
  const program = new Program(args, env);
  if ((await program.exited) !== 0) throw new Error(program.messages);
  return program.output.trim();
}

export const CLIENT_TOKEN = "client-token-of-the-tests";
export const WORKER_TOKEN = "worker-token-of-the-tests";
const TOKENS = { BAKEFARM_CLIENT_TOKEN: CLIENT_TOKEN, BAKEFARM_WORKER_TOKEN: WORKER_TOKEN };

export class TestFarm {
  readonly coordinator: Program;
  readonly url: string;
  readonly address: string;
  readonly #workers: Program[] = [];

  static async start(flags: string[] = []): Promise<TestFarm> {
    const data = mkdtempSync(join(scratch, "farm-"));
    const coordinator = new Program(
      ["coordinator", "--data", data, "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0", ...flags],
      TOKENS,
    );
    await coordinator.says(/(leading)/);
    return new TestFarm(coordinator, await coordinator.url(), await coordinator.says(/grpc\W+([\d.]+:\d+)/));
  }

  private constructor(coordinator: Program, url: string, address: string) {
    this.coordinator = coordinator;
    this.url = url;
    this.address = address;
  }

  addWorker(threads = 1): void {
    this.#workers.push(
      new Program(
        ["worker", "--coordinator", this.address, "--threads", `${threads}`, "--cache", "cache"],
        TOKENS,
      ),
    );
  }

  /** Runs a client's command against it. */
  run(args: string[]): Promise<string> {
    return run([...args, "--coordinator", this.address], TOKENS);
  }

  /** With a body, it is a POST. */
  fetch(path: string, body?: object): Promise<Response> {
    const headers = { authorization: `Bearer ${CLIENT_TOKEN}`, "content-type": "application/json" };
    return fetch(this.url + path, { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) });
  }

  async stop(): Promise<void> {
    for (const { child } of this.#workers) child.kill("SIGKILL");
    await this.coordinator.stop();
  }
}
