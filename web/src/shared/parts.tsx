// Pieces that both pages show. Every name reaches the page as a text node, never as markup.

import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ApiError, authorization, type Job, setToken } from "./api.ts";
import { label, percent } from "./format.ts";
import { refreshAll, useShortcuts } from "./hooks.ts";

export function Badge({ state }: { state: string }): VNode {
  return <span class={`badge ${state.toLowerCase()}`}>{label(state)}</span>;
}

export function ProgressBar({ job }: { job: Job }): VNode {
  const fraction = job.state === "SUCCEEDED" ? 1 : (job.progress?.fraction ?? 0);
  return (
    <span class={`meter ${job.state.toLowerCase()}`}>
      <progress value={fraction} aria-label="Progress" />
      <span>{percent(Math.floor(100 * fraction) / 100)}</span>
    </span>
  );
}

export function stageOf(job: Job): string {
  return job.state === "RUNNING" ? label(job.progress?.stages.at(-1)?.name ?? "") : "";
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }): VNode {
  return (
    <div class="empty" role="status">
      <h2>{title}</h2>
      {children}
    </div>
  );
}

/** Leaves out the facts that have no value. */
export function Facts({
  facts,
  kind = "facts",
}: {
  facts: Record<string, string | false | undefined>;
  kind?: string;
}): VNode {
  return (
    <dl class={kind}>
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function Dialog(props: { title: string; onClose: () => void; children: ComponentChildren }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} class="card" aria-label={props.title} onClose={props.onClose}>
      <form method="dialog">
        <h2>{props.title}</h2>
        {props.children}
      </form>
    </dialog>
  );
}

const THEME_KEY = "bakefarm.theme";

export function applyTheme(): void {
  document.documentElement.style.colorScheme = localStorage.getItem(THEME_KEY) ?? "";
}

function switchTheme(): void {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  if ((localStorage.getItem(THEME_KEY) ?? system) !== system) localStorage.removeItem(THEME_KEY);
  else localStorage.setItem(THEME_KEY, system === "dark" ? "light" : "dark");
  applyTheme();
}

export function TopBar(props: { keys: Record<string, string>; children: ComponentChildren }): VNode {
  const [helping, setHelping] = useState(false);
  useShortcuts({ "?": () => setHelping(true), t: switchTheme });
  return (
    <header class="top">
      <a class="brand" href="./">
        <img src="icon.svg" alt="" />
        bakefarm
      </a>
      {props.children}
      <button
        type="button"
        class="quiet"
        title="Light or dark (T)"
        aria-label="Light or dark"
        onClick={switchTheme}
      >
        <svg viewBox="0 0 16 16" aria-hidden="true">
          <circle cx="8" cy="8" r="6.5" fill="none" stroke="currentColor" stroke-width="1.5" />
          <path d="M8 1.5a6.5 6.5 0 0 1 0 13z" fill="currentColor" />
        </svg>
      </button>
      <button type="button" class="quiet" title="Keys (?)" onClick={() => setHelping(true)}>
        Keys
      </button>
      {helping && (
        <Dialog title="Keys" onClose={() => setHelping(false)}>
          <Facts kind="keys" facts={{ ...props.keys, T: "Light or dark" }} />
          <button type="submit">Close</button>
        </Dialog>
      )}
    </header>
  );
}

export function needsToken(error: unknown): boolean {
  return error instanceof ApiError && error.status === 401;
}

export function SignIn(): VNode {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => field.current?.focus(), []);
  const submit = (event: Event) => {
    event.preventDefault();
    setToken(field.current?.value.trim() ?? "");
    refreshAll();
  };
  return (
    <form class="card sign-in" onSubmit={submit}>
      <h1>Sign in</h1>
      <p>
        Paste the client token, the value of <code>BAKEFARM_CLIENT_TOKEN</code>. Only this tab keeps it.
      </p>
      <input ref={field} type="password" aria-label="Client token" pattern="\s*[!-~]+\s*" required />
      {authorization().authorization && <p role="alert">That token was refused.</p>}
      <button type="submit" class="primary">
        Sign in
      </button>
    </form>
  );
}
