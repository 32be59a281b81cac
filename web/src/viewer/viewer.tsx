import { render, type VNode } from "preact";
import { useCallback, useState } from "preact/hooks";
import { call, hasFiles } from "../shared/api.ts";
import { label, messageOf } from "../shared/format.ts";
import { usePoll, useTitle } from "../shared/hooks.ts";
import { applyTheme, Empty, needsToken, ProgressBar, SignIn, stageOf, TopBar } from "../shared/parts.tsx";
import { ChooseOther } from "./compare.tsx";
import { useQuery } from "./query.ts";
import { useBake, type Watched } from "./use-bake.ts";
import { Workspace } from "./workspace.tsx";

const KEYS = {
  "1 to 8": "Choose what to show",
  "[ and ]": "Darker and brighter",
  X: "Automatic exposure",
  F: "Orbit or fly",
  "W A S D, Q E": "Move, with Shift to hurry",
  Arrows: "Turn",
  "Double click": "Orbit round that point",
  H: "Frame the whole scene",
  P: "Measure the middle of the view",
};

function Waiting({ job, error }: Watched): VNode {
  if (error) return <Empty title="The bake cannot be shown">{messageOf(error)}</Empty>;
  if (!job || hasFiles(job)) return <Empty title="Loading the scene…" />;
  if (job.state === "RUNNING" || job.state === "QUEUED") {
    return <Empty title="No light yet">The scene will appear here after its first pass.</Empty>;
  }
  return (
    <Empty title={`${label(job.state)}, so there is nothing to show`}>
      {job.message || "Resume the job to see it."}
    </Empty>
  );
}

function Viewer(): VNode {
  const [named] = useQuery("job");
  const [compared, setCompared] = useQuery("compare");
  const [choosing, setChoosing] = useState(false);
  // `bakefarm view` names no job, and lists its folders.
  const listed = usePoll(
    useCallback(async () => (named ? [] : (await call("ListJobs", { pageSize: 2 })).jobs), [named]),
    60_000,
  );
  const first = useBake(named ?? listed.value?.[0]?.id);
  const otherId = (compared ?? listed.value?.[1]?.id) || undefined;
  const second = useBake(otherId);
  const { job, shown } = first;
  const error = first.error ?? listed.error;
  const warning = (shown && error) ?? second.error;
  useTitle(job?.name ?? "Viewer");

  return (
    <>
      <TopBar keys={KEYS}>
        <a class="name" href={named && `./#/jobs/${encodeURIComponent(named)}`}>
          {job?.name}
        </a>
        {job?.state === "RUNNING" && (
          <>
            <span class="badge running">Draft · {stageOf(job)}</span>
            <ProgressBar job={job} />
          </>
        )}
        {Boolean(warning) && (
          <span class="badge failed name" role="alert">
            {messageOf(warning)}
          </span>
        )}
        <span class="spacer" />
        {shown && (
          <button type="button" onClick={() => (otherId ? setCompared("") : setChoosing(true))}>
            {otherId ? "Stop comparing" : "Compare…"}
          </button>
        )}
      </TopBar>
      {needsToken(error) ? (
        <SignIn />
      ) : shown ? (
        <Workspace first={{ ...first, shown }} second={second} />
      ) : (
        <Waiting job={job} error={error} />
      )}
      {choosing && job && (
        <ChooseOther own={job.id} onChoose={setCompared} onClose={() => setChoosing(false)} />
      )}
    </>
  );
}

applyTheme();
render(<Viewer />, document.body);
