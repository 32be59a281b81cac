import { useCallback, useEffect, useRef, useState } from "preact/hooks";
import { ApiError, call, hasFiles, type Job } from "../shared/api.ts";
import { usePoll } from "../shared/hooks.ts";
import { ShownBake } from "./shown-bake.ts";

// Fetching a draft takes time from the bake, so the viewer rests far longer than the last fetch took.
const REST_PER_FETCH = 30;
const RETRY_MS = 3000;

export interface Watched {
  job?: Job;
  shown?: ShownBake;
  /** Changes whenever the light of `shown` does. */
  light?: string;
  error?: unknown;
}

async function findJob(id: string): Promise<Job> {
  const { jobs } = await call("ListJobs", { nameContains: id, pageSize: 1000 });
  const job = jobs.find((candidate) => candidate.id === id);
  if (!job) throw new ApiError(404, "there is no such job. It may have been deleted");
  return job;
}

/** Follows a job, and loads its bake and then its newer light. */
export function useBake(id: string | undefined): Watched {
  const [loaded, setLoaded] = useState<Watched & { id?: string }>({});
  const { value, error } = usePoll(
    useCallback(async () => (id === undefined ? undefined : findJob(id)), [id]),
    loaded.light === "final" ? 60_000 : 1000,
  );
  const job = value?.id === id ? value : undefined;
  const current = loaded.id === id ? loaded : undefined;
  const fetching = useRef({ busy: false, restUntil: 0 }).current;

  useEffect(() => {
    if (!job || !hasFiles(job) || fetching.busy) return;
    const light = job.hasDraft ? `draft ${job.progress?.fraction}` : "final";
    const resting = (job.hasDraft || current?.error !== undefined) && performance.now() < fetching.restUntil;
    if (light === current?.light || (current && resting)) return;
    fetching.busy = true;
    const began = performance.now();
    const shown = current?.shown;
    void (shown ? shown.reloadLight().then(() => shown) : ShownBake.load(job.id))
      .then(
        (bake) => ({ shown: bake, light }),
        (failure: unknown) => ({ shown, error: failure }),
      )
      .then((outcome) => {
        const now = performance.now();
        Object.assign(fetching, {
          busy: false,
          restUntil: now + ("error" in outcome ? RETRY_MS : shown ? REST_PER_FETCH * (now - began) : 0),
        });
        setLoaded({ id: job.id, ...outcome });
      });
  });
  useEffect(() => () => loaded.shown?.dispose(), [loaded.shown]);

  return { ...current, job, error: error ?? current?.error };
}
