import { Call } from './call.js';
import type { Project } from './project.js';

interface Job {
  call: Call;
  result: Promise<unknown>;
  waiters: Set<Call>;
  doing: string;
  /** Aborted when the last caller that waited for it cancelled. */
  unwanted: AbortController;
}

const jobsByProject = new WeakMap<Project, Map<string, Job>>();

/** Work that ended while nobody was waiting, kept for the call that comes to collect it. */
const unheard = new Map<string, Job>();

export interface LongWork<T> {
  /** Calls with the same key share one run. */
  key: string;
  /** `heard` says whether any caller is waiting for the result just now. `missed` is a last run's, which nobody heard. */
  run(call: Call, heard: () => boolean, missed?: Promise<T>): Promise<T>;
  /** The reply when patience runs out. */
  meanwhile(doing: string): T;
}

/** Runs work that may outlast a client's time-out. It goes on after the reply, and the same call joins it again. */
export async function patiently<T>(project: Project, call: Call, work: LongWork<T>): Promise<T> {
  const { patience, signal } = call.caller;
  if (patience === undefined) return work.run(call, () => true);
  const jobs = jobsByProject.get(project) ?? new Map<string, Job>();
  jobsByProject.set(project, jobs);
  const earlier = jobs.get(work.key);
  if (earlier?.unwanted.signal.aborted) await earlier.result.catch(() => {});
  const job = jobs.get(work.key) ?? startJob(project, call, work, jobs);
  const cancel = (): void => {
    job.waiters.delete(call);
    if (job.waiters.size === 0) job.unwanted.abort();
  };
  let timer: NodeJS.Timeout | undefined;
  const pulse = setInterval(() => call.progress(job.doing), 2000);
  job.waiters.add(call);
  signal?.addEventListener('abort', cancel);
  if (signal?.aborted) cancel();
  try {
    const outOfPatience = new Promise<T>((resolve) => {
      timer = setTimeout(() => resolve(work.meanwhile(job.doing)), patience);
    });
    return await Promise.race([job.result as Promise<T>, outOfPatience]);
  } finally {
    clearTimeout(timer);
    clearInterval(pulse);
    signal?.removeEventListener('abort', cancel);
    job.waiters.delete(call);
    for (const warning of job.call.warnings) call.warn(warning);
  }
}

function startJob<T>(project: Project, call: Call, work: LongWork<T>, jobs: Map<string, Job>): Job {
  const waiters = new Set([call]);
  const progress = (message: string): void => {
    job.doing = message;
    for (const waiter of waiters) waiter.progress(message);
  };
  const unwanted = new AbortController();
  const own = new Call(call.tool, call.args, { ...call.caller, progress, signal: unwanted.signal });
  const place = `${project.root} ${work.key}`;
  const missed = unheard.get(place);
  for (const warning of missed?.call.warnings ?? []) own.warn(warning);
  unheard.delete(place);
  const result = Promise.resolve().then(() => work.run(own, () => waiters.size > 0, missed?.result as Promise<T>));
  const end = (): void => {
    jobs.delete(work.key);
    if (waiters.size === 0) unheard.set(place, job);
  };
  const job: Job = { call: own, waiters, doing: 'Working', unwanted, result: result.finally(end) };
  jobs.set(work.key, job);
  project.track(job.result);
  return job;
}
