import { createContext, type VNode } from "preact";
import { useContext, useState } from "preact/hooks";
import { call, hasFiles, type Job, jobPath, request } from "../shared/api.ts";
import { refreshAll } from "../shared/hooks.ts";
import { Dialog } from "../shared/parts.tsx";

/** Shows why an order failed. */
export const Complain = createContext<(error: unknown) => void>(() => {});

function useOrder(): [boolean, (order: () => Promise<unknown>) => void] {
  const complain = useContext(Complain);
  const [busy, setBusy] = useState(false);
  const give = (order: () => Promise<unknown>) => {
    if (busy) return;
    setBusy(true);
    void order()
      .catch(complain)
      .finally(() => {
        setBusy(false);
        refreshAll();
      });
  };
  return [busy, give];
}

/** With a `warning`, it asks first. */
export function OrderButton(props: { text: string; order: () => Promise<unknown>; warning?: string }): VNode {
  const [busy, give] = useOrder();
  const [asking, setAsking] = useState(false);
  return (
    <>
      <button
        type="button"
        aria-busy={busy}
        class={props.warning && "danger"}
        onClick={() => (props.warning ? setAsking(true) : give(props.order))}
      >
        {props.text}
      </button>
      {asking && (
        <Dialog title={`${props.text} this job?`} onClose={() => setAsking(false)}>
          <p>{props.warning}</p>
          <div class="row">
            <span class="spacer" />
            <button type="submit">Keep it</button>
            <button type="submit" class="danger" onClick={() => give(props.order)}>
              {props.text} job
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}

// A link could not carry the token.
async function download(job: Job): Promise<void> {
  const href = URL.createObjectURL(await (await request(jobPath(job.id, "output.zip"))).blob());
  Object.assign(document.createElement("a"), {
    href,
    download: `${job.name.replace(/\.(glb|gltf)$/i, "")}.zip`,
  }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function isOver({ state }: Job): boolean {
  return state === "SUCCEEDED" || state === "FAILED" || state === "CANCELLED";
}

export function PauseOrResume({ job }: { job: Job }): VNode | null {
  if (job.state === "SUCCEEDED") return null;
  const going = job.state === "QUEUED" || job.state === "RUNNING";
  return (
    <OrderButton
      text={going ? "Pause" : "Resume"}
      order={() => call(going ? "PauseJob" : "ResumeJob", { id: job.id })}
    />
  );
}

export function ViewLink({ job, primary }: { job: Job; primary?: boolean }): VNode | null {
  if (!hasFiles(job)) return null;
  return (
    <a class={primary ? "button primary" : "button"} href={`viewer.html?job=${encodeURIComponent(job.id)}`}>
      {primary ? "Open in 3D" : "View"}
    </a>
  );
}

function Priority({ job }: { job: Job }): VNode {
  const [, give] = useOrder();
  // What is being typed must outlive each poll.
  const [typed, setTyped] = useState<string>();
  const submit = (field: HTMLInputElement) => {
    if (!field.reportValidity()) return;
    give(() => call("SetJobPriority", { id: job.id, priority: field.valueAsNumber }));
  };
  return (
    <label class="row muted">
      Priority
      <input
        type="number"
        min={-1000}
        max={1000}
        required
        value={typed ?? job.priority}
        onInput={(event) => setTyped(event.currentTarget.value)}
        onChange={(event) => submit(event.currentTarget)}
        onBlur={() => setTyped(undefined)}
      />
    </label>
  );
}

export function JobOrders({ job }: { job: Job }): VNode {
  const { id } = job;
  const remove = async () => {
    await call("DeleteJob", { id });
    location.hash = "#/jobs";
  };
  return (
    <div class="row">
      {!isOver(job) && <Priority job={job} />}
      <PauseOrResume job={job} />
      {isOver(job) ? (
        <OrderButton
          key="delete"
          text="Delete"
          order={remove}
          warning="Its output is removed from the farm for good."
        />
      ) : (
        <OrderButton
          key="cancel"
          text="Cancel"
          order={() => call("CancelJob", { id })}
          warning="Whoever is waiting for it gets an error. Its work is kept, and it can be resumed."
        />
      )}
      {hasFiles(job) && (
        <OrderButton text={job.hasDraft ? "Download draft" : "Download"} order={() => download(job)} />
      )}
      <ViewLink job={job} primary />
    </div>
  );
}
