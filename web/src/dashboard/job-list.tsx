import type { VNode } from "preact";
import { useCallback, useState } from "preact/hooks";
import { call, type Farm, type Job, type JobState } from "../shared/api.ts";
import { ago, count, duration, label, percent } from "../shared/format.ts";
import { usePoll, useTitle } from "../shared/hooks.ts";
import { Badge, Empty, ProgressBar, stageOf } from "../shared/parts.tsx";
import { ListPager, PAGE_SIZE, Search, Table, usePaging } from "./lists.tsx";
import { PauseOrResume, ViewLink } from "./orders.tsx";

const STATES: JobState[] = ["RUNNING", "QUEUED", "PAUSED", "SUCCEEDED", "FAILED", "CANCELLED"];
const COLUMNS = {
  Job: "wide",
  State: "",
  Stage: "",
  Progress: "bar",
  "Time left": "number",
  Noise: "number",
  Priority: "number",
  Submitted: "number",
  Actions: "actions",
};

export function timeLeft({ progress }: Job): string | undefined {
  return progress?.secondsLeft === undefined ? undefined : duration(progress.secondsLeft);
}

export function noiseOf({ progress }: Job): string | undefined {
  return progress?.noise === undefined ? undefined : percent(progress.noise, 1);
}

function JobRow({ job }: { job: Job }): VNode {
  return (
    <tr>
      <td class="wide">
        <a class="name" href={`#/jobs/${encodeURIComponent(job.id)}`} title={job.name}>
          {job.name}
        </a>
        <small class="name" title={job.message}>
          {job.message || job.id}
        </small>
      </td>
      <td>
        <Badge state={job.state} />
      </td>
      <td>{stageOf(job)}</td>
      <td>
        <ProgressBar job={job} />
      </td>
      <td class="number">{timeLeft(job)}</td>
      <td class="number">{noiseOf(job)}</td>
      <td class="number">{job.priority}</td>
      <td class="number muted" title={job.createTime}>
        {job.createTime && ago(job.createTime)}
      </td>
      <td class="actions">
        <PauseOrResume job={job} />
        <ViewLink job={job} />
      </td>
    </tr>
  );
}

export function JobList({ farm }: { farm: Farm }): VNode {
  const [state, setState] = useState<JobState>();
  const [text, setText] = useState("");
  const paging = usePaging(`${state} ${text}`);
  const pageToken = paging.tokens.at(-1);
  const { value: page } = usePoll(
    useCallback(
      () =>
        call("ListJobs", {
          pageSize: PAGE_SIZE,
          pageToken,
          states: state ? [state] : [],
          nameContains: text,
        }),
      [pageToken, state, text],
    ),
  );
  const total = Object.values(farm.jobsByState).reduce((sum, jobs) => sum + jobs, 0);
  useTitle("Jobs");

  return (
    <section class="card" aria-label="Jobs">
      <div class="row tools">
        {[undefined, ...STATES].map((filter) => (
          <button
            key={filter}
            type="button"
            class="quiet"
            aria-pressed={filter === state}
            onClick={() => setState(filter)}
          >
            {filter ? label(filter) : "All"}
            <small>{count(filter ? (farm.jobsByState[filter] ?? 0) : total)}</small>
          </button>
        ))}
        <span class="spacer" />
        <Search hint="Find a job by name or id" onSearch={setText} />
      </div>
      {page?.jobs.length === 0 ? (
        total === 0 ? (
          <Empty title="No jobs yet">
            Send a scene to the coordinator's --listen address, and it will appear here.
            <code>bakefarm bake level.glb -o out --coordinator HOST:PORT</code>
          </Empty>
        ) : (
          <Empty title="No job matches">Try another name or state.</Empty>
        )
      ) : (
        <Table columns={COLUMNS}>
          {page?.jobs.map((job) => (
            <JobRow key={job.id} job={job} />
          ))}
        </Table>
      )}
      {page && <ListPager paging={paging} page={page} shown={page.jobs.length} />}
    </section>
  );
}
