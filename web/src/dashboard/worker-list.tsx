import type { VNode } from "preact";
import { useCallback, useState } from "preact/hooks";
import { call, type Worker } from "../shared/api.ts";
import { bytes, count, roughly } from "../shared/format.ts";
import { usePoll, useTitle } from "../shared/hooks.ts";
import { Badge, Empty } from "../shared/parts.tsx";
import { ListPager, PAGE_SIZE, Search, Table, usePaging } from "./lists.tsx";
import { OrderButton } from "./orders.tsx";

const COLUMNS = {
  Worker: "wide",
  State: "",
  "Threads busy": "number",
  "Rays a second": "number",
  Memory: "number",
  "Tasks done": "number",
  Faults: "number",
  "Last fault": "wide",
  Actions: "actions",
};

function WorkerRow({ worker }: { worker: Worker }): VNode {
  const undo = worker.state !== "ACTIVE";
  return (
    <tr>
      <td class="wide">
        <strong class="name" title={worker.id}>
          {worker.id}
        </strong>
        <small class="name">
          {worker.host} · {worker.version}
        </small>
      </td>
      <td>
        <Badge state={worker.state} />
      </td>
      <td class="number">
        {worker.tasksRunning} of {worker.threads}
      </td>
      <td class="number">{roughly(worker.raysPerSecond)}</td>
      <td class="number">{bytes(worker.memoryBytes)}</td>
      <td class="number">{count(worker.tasksDone)}</td>
      <td class="number">{count(worker.faults)}</td>
      <td class="wide">
        <small class="name" title={worker.lastFault}>
          {worker.lastFault}
        </small>
      </td>
      <td class="actions">
        {worker.state !== "SILENT" && (
          <OrderButton
            text={undo ? "Put to work" : "Drain"}
            order={() => call("DrainWorker", { id: worker.id, undo })}
          />
        )}
      </td>
    </tr>
  );
}

export function WorkerList(): VNode {
  const [text, setText] = useState("");
  const paging = usePaging(text);
  const pageToken = paging.tokens.at(-1);
  const { value: page } = usePoll(
    useCallback(
      () => call("ListWorkers", { pageSize: PAGE_SIZE, pageToken, idContains: text }),
      [pageToken, text],
    ),
  );
  useTitle("Workers");

  return (
    <section class="card" aria-label="Workers">
      <div class="row tools">
        <p class="muted spacer">A drained worker finishes its tasks and takes no more.</p>
        <Search hint="Find a worker" onSearch={setText} />
      </div>
      {page?.workers.length === 0 ? (
        text ? (
          <Empty title="No worker matches">Try another part of its id.</Empty>
        ) : (
          <Empty title="No workers yet">
            Start one on each machine that should bake, with the coordinator's --listen address.
            <code>bakefarm worker --coordinator HOST:PORT</code>
          </Empty>
        )
      ) : (
        <Table columns={COLUMNS}>
          {page?.workers.map((worker) => (
            <WorkerRow key={worker.id} worker={worker} />
          ))}
        </Table>
      )}
      {page && <ListPager paging={paging} page={page} shown={page.workers.length} />}
    </section>
  );
}
