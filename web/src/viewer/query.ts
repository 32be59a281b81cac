import { useState } from "preact/hooks";

/** State that lives in the address, so that a reload or a link keeps it. */
export function useQuery(name: string): [string | undefined, (value: string | undefined) => void] {
  const [value, setValue] = useState(new URLSearchParams(location.search).get(name) ?? undefined);
  const change = (next: string | undefined) => {
    const url = new URL(location.href);
    if (next === undefined) url.searchParams.delete(name);
    else url.searchParams.set(name, next);
    history.replaceState(null, "", url);
    setValue(next);
  };
  return [value, change];
}
