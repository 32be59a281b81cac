import type { VNode } from "preact";
import { useCallback, useState } from "preact/hooks";
import { call, hasFiles } from "../shared/api.ts";
import { ago } from "../shared/format.ts";
import { usePoll } from "../shared/hooks.ts";
import { Dialog } from "../shared/parts.tsx";

export function ChooseOther(props: {
  own: string;
  onChoose: (job: string) => void;
  onClose: () => void;
}): VNode {
  const [text, setText] = useState("");
  const { value } = usePoll(
    useCallback(
      () => call("ListJobs", { nameContains: text.trim(), states: ["SUCCEEDED", "RUNNING"], pageSize: 9 }),
      [text],
    ),
    5000,
  );
  const others = value?.jobs.filter((job) => job.id !== props.own && hasFiles(job));
  return (
    <Dialog title="Compare with another bake" onClose={props.onClose}>
      <input
        type="search"
        placeholder="Find a job"
        aria-label="Find a job"
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <div class="choices">
        {others?.map((job) => (
          <button key={job.id} type="submit" onClick={() => props.onChoose(job.id)}>
            <span class="name">{job.name}</span>
            <span class="muted">{job.createTime && ago(job.createTime)}</span>
          </button>
        ))}
      </div>
      {others?.length === 0 && (
        <p class="muted">
          No other bake was found. To compare two folders, run <code>bakefarm view OUT OTHER</code>.
        </p>
      )}
      <button type="submit">Close</button>
    </Dialog>
  );
}

export function Divider(props: { names: string[]; split: number; onSplit: (split: number) => void }): VNode {
  return (
    <>
      <div class="divider" style={{ left: `${100 * props.split}%` }}>
        {props.names.map((name) => (
          <span key={name} class="card name">
            {name}
          </span>
        ))}
      </div>
      <input
        class="split"
        type="range"
        aria-label="Divider between the bakes"
        min={0}
        max={1}
        step={0.005}
        value={props.split}
        onInput={(event) => props.onSplit(event.currentTarget.valueAsNumber)}
      />
    </>
  );
}
