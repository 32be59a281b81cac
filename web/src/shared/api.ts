// The parts of proto/job_api.proto that the pages use, in protobuf's JSON form, where 64-bit numbers are text.

export type JobState = "QUEUED" | "RUNNING" | "PAUSED" | "SUCCEEDED" | "FAILED" | "CANCELLED";

export interface Tile {
  x: number;
  y: number;
  z: number;
  tasks: number;
  tasksDone: number;
}

export interface Progress {
  stages: { name: string; seconds: number; rays: string }[];
  fraction: number;
  secondsLeft?: number;
  noise?: number;
  tiles: Tile[];
}

export interface Report {
  instances: string;
  triangles: string;
  charts: string;
  pages: string;
  texels: string;
  texelSizeM: number;
  samplesPerTexel: number;
  notes: string[];
  findings: { kind: string; object: string; message: string }[];
}

export interface Job {
  id: string;
  name: string;
  state: JobState;
  priority: number;
  message: string;
  createTime?: string;
  progress?: Progress;
  report?: Report;
  hasDraft: boolean;
}

export interface Farm {
  version: string;
  jobsByState: Partial<Record<JobState, number>>;
  workers: number;
  threads: number;
  tasksWaiting: string;
  tasksRunning: string;
  raysPerSecond: number;
  freeDiskBytes: string;
  queueAvailable: boolean;
}

export interface Worker {
  id: string;
  host: string;
  version: string;
  state: "ACTIVE" | "DRAINING" | "DRAINED" | "QUARANTINED" | "SILENT";
  threads: number;
  tasksRunning: number;
  tasksDone: string;
  raysPerSecond: number;
  memoryBytes: string;
  faults: number;
  lastFault: string;
}

interface PageRequest {
  pageSize?: number;
  pageToken?: string;
}

export interface Page {
  nextPageToken: string;
  total: number;
}

interface Methods {
  GetFarm: [Record<string, never>, Farm];
  ListJobs: [PageRequest & { states?: JobState[]; nameContains?: string }, Page & { jobs: Job[] }];
  GetJob: [{ id: string }, Job];
  PauseJob: [{ id: string }, Job];
  ResumeJob: [{ id: string }, Job];
  CancelJob: [{ id: string }, Job];
  DeleteJob: [{ id: string }, unknown];
  SetJobPriority: [{ id: string; priority: number }, Job];
  ListWorkers: [PageRequest & { idContains?: string }, Page & { workers: Worker[] }];
  DrainWorker: [{ id: string; undo: boolean }, unknown];
}

export class ApiError extends Error {
  /** Of HTTP, or 0 if nothing answered. */
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

// Not a cookie, which the browser would send to every port of the host.
const TOKEN_KEY = "bakefarm.token";

export function setToken(token: string): void {
  sessionStorage.setItem(TOKEN_KEY, token);
}

export function authorization(): Record<string, string> {
  const token = sessionStorage.getItem(TOKEN_KEY);
  return token ? { authorization: `Bearer ${token}` } : {};
}

export async function request(path: string, body?: object): Promise<Response> {
  const post = body && { method: "POST", body: JSON.stringify(body) };
  const headers = { ...authorization(), "content-type": "application/json" };
  const response = await fetch(path, { ...post, headers }).catch(() => {
    throw new ApiError(0, "bakefarm does not answer");
  });
  if (!response.ok) throw new ApiError(response.status, (await response.text()).trim());
  return response;
}

export async function call<Name extends keyof Methods>(
  name: Name,
  body: Methods[Name][0],
): Promise<Methods[Name][1]> {
  return (await request(`api/${name}`, body)).json();
}

export function jobPath(id: string, rest: string): string {
  return `jobs/${encodeURIComponent(id)}/${rest}`;
}

export function hasFiles(job: Job): boolean {
  return job.state === "SUCCEEDED" || job.hasDraft;
}
