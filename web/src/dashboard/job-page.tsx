import type { ComponentChildren, VNode } from "preact";
import { useCallback } from "preact/hooks";
import { ApiError, call, type Job, type Progress, type Report } from "../shared/api.ts";
import { ago, capitalised, count, duration, figure, label, length, roughly } from "../shared/format.ts";
import { usePoll, useShortcuts, useTitle } from "../shared/hooks.ts";
import { Badge, Empty, Facts, ProgressBar, stageOf } from "../shared/parts.tsx";
import { Atlas } from "./atlas.tsx";
import { noiseOf, timeLeft } from "./job-list.tsx";
import { useSlice } from "./lists.tsx";
import { JobOrders } from "./orders.tsx";
import { TileMap } from "./tile-map.tsx";

function Section({
  title,
  hint,
  children,
}: {
  title: string;
  hint?: string;
  children: ComponentChildren;
}): VNode {
  return (
    <section class="card padded" aria-label={title}>
      <div class="row">
        <h2 class="spacer">{title}</h2>
        <small>{hint}</small>
      </div>
      {children}
    </section>
  );
}

function Findings({ report }: { report: Report }): VNode {
  const notes = report.notes.map((message) => ({ kind: "", object: "", message }));
  const byObject = Map.groupBy([...notes, ...report.findings], (finding) => finding.object);
  const [shown, pager] = useSlice([...byObject], 4);
  return (
    <>
      {shown.map(([object, findings]) => (
        <div key={object} class="finding">
          <strong>{object || "The whole scene"}</strong>
          {findings.map(({ kind, message }) => (
            <p key={message}>
              <span class={kind ? "badge warning" : "badge"}>{label(kind || "note")}</span>{" "}
              {capitalised(message)}
            </p>
          ))}
        </div>
      ))}
      {pager}
    </>
  );
}

function Stages({ stages }: Progress): VNode {
  const seconds = new Map<string, number>();
  for (const stage of stages) seconds.set(stage.name, (seconds.get(stage.name) ?? 0) + stage.seconds);
  const longest = Math.max(1e-3, ...seconds.values());
  return (
    <div>
      {[...seconds].map(([name, spent]) => (
        <div key={name} class="stage">
          <span class="muted">{label(name)}</span>
          <progress value={spent / longest} aria-hidden="true" />
          <span>{duration(spent)}</span>
        </div>
      ))}
    </div>
  );
}

function Scene({ report }: { report: Report }): VNode {
  const known = (value: string | number, format: (value: number) => string) =>
    Number(value) > 0 && format(Number(value));
  return (
    <Facts
      facts={{
        Instances: count(report.instances),
        Triangles: count(report.triangles),
        Charts: known(report.charts, count),
        Texels: known(report.texels, count),
        "Texel size": known(report.texelSizeM, length),
        "Samples a texel": known(report.samplesPerTexel, figure),
      }}
    />
  );
}

function Summary({ job }: { job: Job }): VNode {
  const stages = job.progress?.stages ?? [];
  return (
    <section class="card padded" aria-label="Progress">
      <ProgressBar job={job} />
      <Facts
        kind="figures"
        facts={{
          Stage: stageOf(job),
          "Time left": job.state === "RUNNING" && (timeLeft(job) ?? "–"),
          "Time spent": duration(stages.reduce((sum, stage) => sum + stage.seconds, 0)),
          "Noise before denoising": noiseOf(job) ?? "–",
          "Rays traced": roughly(stages.reduce((sum, stage) => sum + Number(stage.rays), 0)),
        }}
      />
    </section>
  );
}

export function JobPage({ id }: { id: string }): VNode | null {
  const { value: job, error } = usePoll(useCallback(() => call("GetJob", { id }), [id]));
  useTitle(job?.name ?? "Job");
  useShortcuts({ Escape: () => location.assign("#/jobs") });
  if (error instanceof ApiError && error.status === 404) {
    return (
      <Empty title="There is no such job">
        It was deleted, or has been over for longer than the farm keeps jobs.
        <a class="button" href="#/jobs">
          All jobs
        </a>
      </Empty>
    );
  }
  if (!job) return null;
  const { progress, report } = job;
  return (
    <>
      <div class="row heading">
        <div>
          <div class="row">
            <h1 class="name" title={job.name}>
              {job.name}
            </h1>
            <Badge state={job.state} />
          </div>
          <small>
            {job.id} · submitted {job.createTime && ago(job.createTime)}
          </small>
        </div>
        <JobOrders job={job} />
      </div>
      {job.message && (
        <p class={`notice ${job.state.toLowerCase()}`} role="alert">
          {job.message}
        </p>
      )}
      <Summary job={job} />
      <div class="columns">
        <div>
          {report && report.notes.length + report.findings.length > 0 && (
            <Section title="Warnings">
              <Findings report={report} />
            </Section>
          )}
          <Section title="Atlas" hint={job.hasDraft ? "A draft, which sharpens with each pass" : undefined}>
            <Atlas key={job.state} job={job} />
          </Section>
        </div>
        <div>
          {progress && progress.tiles.length > 0 && (
            <Section
              title="Tiles"
              hint={job.state === "RUNNING" ? "From above, in this stage" : "From above"}
            >
              <TileMap job={job} tiles={progress.tiles} />
            </Section>
          )}
          {progress && progress.stages.length > 0 && (
            <Section title="Stages">
              <Stages {...progress} />
            </Section>
          )}
          {report && Number(report.instances) > 0 && (
            <Section title="Scene">
              <Scene report={report} />
            </Section>
          )}
        </div>
      </div>
    </>
  );
}
