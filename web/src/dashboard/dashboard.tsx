import { render, type VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { ApiError, call, type Farm } from "../shared/api.ts";
import { bytes, count, messageOf, roughly } from "../shared/format.ts";
import { usePoll, useShortcuts } from "../shared/hooks.ts";
import { applyTheme, Facts, needsToken, SignIn, TopBar } from "../shared/parts.tsx";
import { JobList } from "./job-list.tsx";
import { JobPage } from "./job-page.tsx";
import { Complain } from "./orders.tsx";
import { WorkerList } from "./worker-list.tsx";

const KEYS = {
  "1 and 2": "Jobs and workers",
  "/": "Search",
  "J and K": "Next and previous row",
  Enter: "Open it",
  Escape: "Back to the jobs",
};

const getFarm = () => call("GetFarm", {});

function useHash(): string {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => addEventListener("hashchange", () => setHash(location.hash)), []);
  return hash;
}

function troubleWith(farm: Farm | undefined, error: unknown): string | undefined {
  if (error instanceof ApiError && error.status === 503) {
    return "This coordinator is standing by. Open the leader's address, or wait here for it to take over.";
  }
  if (error)
    return `${messageOf(error)}. ${farm ? "What you see is out of date. " : ""}This page keeps trying.`;
  if (farm && !farm.queueAvailable) return "Redis cannot be reached. Jobs go on when it is back.";
  if (farm?.threads === 0 && farm.jobsByState.RUNNING)
    return "No worker is taking tasks, so running jobs are waiting.";
  return undefined;
}

function Overview({ farm }: { farm: Farm }): VNode {
  return (
    <Facts
      kind="card padded figures"
      facts={{
        Workers: count(farm.workers),
        Threads: count(farm.threads),
        "Rays a second": roughly(farm.raysPerSecond),
        "Tasks running": count(farm.tasksRunning),
        "Tasks waiting": count(farm.tasksWaiting),
        "Free disk": bytes(farm.freeDiskBytes),
      }}
    />
  );
}

function Dashboard(): VNode {
  const [, section = "jobs", jobId] = useHash().split("/");
  const { value: farm, error } = usePoll(getFarm);
  const [complaint, complain] = useState<unknown>();
  const trouble = troubleWith(farm, error);
  useShortcuts({ 1: () => location.assign("#/jobs"), 2: () => location.assign("#/workers") });

  return (
    <Complain.Provider value={complain}>
      <TopBar keys={KEYS}>
        <nav>
          <a href="#/jobs" aria-current={section !== "workers" && "page"}>
            Jobs
          </a>
          <a href="#/workers" aria-current={section === "workers" && "page"}>
            Workers
          </a>
        </nav>
        <span class="spacer" />
        <small>{farm?.version}</small>
      </TopBar>
      {needsToken(error) ? (
        <SignIn />
      ) : (
        <main>
          {trouble && (
            <p class={`notice ${error ? "failed" : "warning"}`} role="alert">
              {trouble}
            </p>
          )}
          {Boolean(complaint) && (
            <div class="notice failed row" role="alert">
              <span class="spacer">{messageOf(complaint)}</span>
              <button type="button" onClick={() => complain(undefined)}>
                Dismiss
              </button>
            </div>
          )}
          {farm && jobId && <JobPage key={jobId} id={jobId} />}
          {farm && !jobId && (
            <>
              <Overview farm={farm} />
              {section === "workers" ? <WorkerList /> : <JobList farm={farm} />}
            </>
          )}
        </main>
      )}
    </Complain.Provider>
  );
}

applyTheme();
render(<Dashboard />, document.body);
