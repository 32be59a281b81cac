import { useEffect, useRef, useState } from "preact/hooks";

const REFRESH = "bakefarm-refresh";

/** Makes everything that polls ask again now, as it should after an order. */
export function refreshAll(): void {
  dispatchEvent(new Event(REFRESH));
}

export interface Polled<T> {
  /** The last answer, which outlives an error. */
  value?: T;
  error?: unknown;
}

/**
 * Calls `ask` at once, whenever its identity changes, and then `intervalMs` after each answer. It rests
 * while the tab is hidden.
 */
export function usePoll<T>(ask: () => Promise<T>, intervalMs = 2000): Polled<T> {
  const [polled, setPolled] = useState<Polled<T>>({});
  useEffect(() => {
    let latest = 0;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const poll = async () => {
      clearTimeout(timer);
      const turn = ++latest;
      const outcome = await ask().then(
        (value) => ({ value }),
        (error: unknown) => ({ error }),
      );
      if (turn !== latest) return;
      setPolled((last) => ({ value: last.value, ...outcome }));
      if (!document.hidden) timer = setTimeout(poll, intervalMs);
    };
    const listening = new AbortController();
    for (const event of [REFRESH, "visibilitychange"]) addEventListener(event, poll, listening);
    void poll();
    return () => {
      ++latest;
      clearTimeout(timer);
      listening.abort();
    };
  }, [ask, intervalMs]);
  return polled;
}

/** Whether a key press is meant for a text field or for the browser. */
export function isTaken(event: KeyboardEvent): boolean {
  const typing =
    event.target instanceof Element &&
    event.target.matches("input:not([type=range],[type=radio],[type=checkbox])");
  return typing || event.ctrlKey || event.metaKey || event.altKey;
}

export function useShortcuts(shortcuts: Record<string, () => void>): void {
  const current = useRef(shortcuts);
  current.current = shortcuts;
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      const shortcut = current.current[event.key];
      if (!shortcut || isTaken(event) || document.querySelector("dialog[open]")) return;
      event.preventDefault();
      shortcut();
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · bakefarm`;
  }, [title]);
}
