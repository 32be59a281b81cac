// What the lists share. The farm pages and filters them, so a list never holds more than a screenful or two.

import type { ComponentChildren, VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import type { Page } from "../shared/api.ts";
import { count } from "../shared/format.ts";
import { useShortcuts } from "../shared/hooks.ts";

export const PAGE_SIZE = 50;

export interface Paging {
  /** Of each page after the first, up to this one. */
  tokens: string[];
  setTokens: (tokens: string[]) => void;
}

/** It goes back to the first page when `filter` changes. */
export function usePaging(filter: string): Paging {
  const [place, setPlace] = useState({ filter, tokens: [] as string[] });
  return {
    tokens: place.filter === filter ? place.tokens : [],
    setTokens: (tokens) => setPlace({ filter, tokens }),
  };
}

export function Pager(props: {
  first: number;
  shown: number;
  total: number;
  onBack?: () => void;
  onNext?: () => void;
}): VNode | null {
  if (!props.onBack && !props.onNext) return null;
  return (
    <div class="row pager">
      <span class="muted spacer">
        {count(props.first + 1)} to {count(props.first + props.shown)} of {count(props.total)}
      </span>
      <button type="button" disabled={!props.onBack} onClick={props.onBack}>
        Previous
      </button>
      <button type="button" disabled={!props.onNext} onClick={props.onNext}>
        Next
      </button>
    </div>
  );
}

export function ListPager({
  paging: { tokens, setTokens },
  page,
  shown,
}: {
  paging: Paging;
  page: Page;
  shown: number;
}): VNode {
  return (
    <Pager
      first={tokens.length * PAGE_SIZE}
      shown={shown}
      total={page.total}
      onBack={tokens.length > 0 ? () => setTokens(tokens.slice(0, -1)) : undefined}
      onNext={
        page.nextPageToken && page.nextPageToken !== tokens.at(-1)
          ? () => setTokens([...tokens, page.nextPageToken])
          : undefined
      }
    />
  );
}

/** Pages a list that is already here. */
export function useSlice<T>(items: T[], size: number): [T[], VNode] {
  const [wanted, setFirst] = useState(0);
  const first = wanted < items.length ? wanted : 0;
  const shown = items.slice(first, first + size);
  const pager = (
    <Pager
      first={first}
      shown={shown.length}
      total={items.length}
      onBack={first > 0 ? () => setFirst(first - size) : undefined}
      onNext={first + size < items.length ? () => setFirst(first + size) : undefined}
    />
  );
  return [shown, pager];
}

export function Search({ hint, onSearch }: { hint: string; onSearch: (text: string) => void }): VNode {
  const field = useRef<HTMLInputElement>(null);
  useShortcuts({ "/": () => field.current?.focus() });
  return (
    <input
      ref={field}
      type="search"
      placeholder={hint}
      aria-label={hint}
      onInput={(event) => onSearch(event.currentTarget.value.trim())}
      onKeyDown={(event) => (event.key === "Escape" || event.key === "Enter") && event.currentTarget.blur()}
    />
  );
}

/** `columns` maps each heading to its class. J and K move between the rows. */
export function Table({
  columns,
  children,
}: {
  columns: Record<string, string>;
  children: ComponentChildren;
}): VNode {
  const body = useRef<HTMLTableSectionElement>(null);
  const step = (by: number) => {
    const rows = [...(body.current?.rows ?? [])];
    const row = rows[rows.findIndex((candidate) => candidate.contains(document.activeElement)) + by];
    row?.querySelector<HTMLElement>("a, button")?.focus();
  };
  useShortcuts({ j: () => step(1), k: () => step(-1) });
  return (
    <div class="scrolls">
      <table>
        <thead>
          <tr>
            {Object.entries(columns).map(([heading, kind]) => (
              <th key={heading} class={kind}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody ref={body}>{children}</tbody>
      </table>
    </div>
  );
}
