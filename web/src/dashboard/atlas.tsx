import type { VNode } from "preact";
import { useCallback, useEffect, useState } from "preact/hooks";
import { hasFiles, type Job, jobPath, request } from "../shared/api.ts";
import { messageOf } from "../shared/format.ts";
import { usePoll } from "../shared/hooks.ts";
import { Empty } from "../shared/parts.tsx";
import { useSlice } from "./lists.tsx";

const PAGES_SHOWN = 6;

/** One of a job's pictures, fetched with the token, which an img element cannot send. */
export function Picture({ job, path, caption }: { job: Job; path: string; caption: string }): VNode {
  const { value: file, error } = usePoll(
    useCallback(async () => (await request(jobPath(job.id, path))).blob(), [job.id, path]),
    job.hasDraft ? 4000 : 3_600_000,
  );
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    if (!file) return;
    const made = URL.createObjectURL(file);
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [file]);
  return (
    <figure>
      <div>{url ? <img src={url} alt={caption} /> : Boolean(error) && messageOf(error)}</div>
      <figcaption class="muted">{caption}</figcaption>
    </figure>
  );
}

export function Atlas({ job }: { job: Job }): VNode {
  const all = Array.from({ length: Number(job.report?.pages ?? 0) }, (_, page) => page);
  const [pages, pager] = useSlice(all, PAGES_SHOWN);
  if (!hasFiles(job)) {
    return <Empty title="No light to show">Pages appear while a job runs, from its first pass on.</Empty>;
  }
  if (pages.length === 0) return <Empty title="No pages">The scene has nothing static.</Empty>;
  return (
    <>
      <div class="pictures">
        {job.state === "SUCCEEDED" && <Picture job={job} path="files/preview.png" caption="Preview" />}
        {pages.map((page) => (
          <Picture key={page} job={job} path={`thumbnails/lightmap_${page}.exr`} caption={`Page ${page}`} />
        ))}
      </div>
      {pager}
    </>
  );
}
