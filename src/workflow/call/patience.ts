import type { Project } from '../project/project.js';
import type { Call } from './call.js';

interface Job {
  call: Call;
  result: Promise<unknown>;
  waiters: Set<Call>;
  doing: string;
}

const jobsByProject = new WeakMap<Project, Map<string, Job>>();

/** The warnings of work that ended while nobody was waiting, kept for the call that comes to collect it. */
const unheard = new Map<string, ReadonlySet<string>>();

export interface LongWork<T> {
  /** Calls with the same key share one run. */
  key: string;
  /** `heard` says whether any caller is waiting for the result just now. */
  run(call: Call, heard: () => boolean): Promise<T>;
  /** The reply when patience runs out. */
  meanwhile(doing: string): T;
}

/** Runs work that may outlast a client's time-out. It goes on after the reply, and the same call joins it again. */
export async function patiently<T>(project: Project, call: Call, work: LongWork<T>): Promise<T> {
  const { patience } = call.caller;
  if (patience === undefined) return work.run(call, () => true);
  const jobs = jobsByProject.get(project) ?? new Map<string, Job>();
  jobsByProject.set(project, jobs);
  const job = jobs.get(work.key) ?? startJob(project, call, work, jobs);
  let timer: NodeJS.Timeout | undefined;
  const pulse = setInterval(() => call.progress(job.doing), 2000);
  job.waiters.add(call);
  try {
    const outOfPatience = new Promise<T>((resolve) => {
      timer = setTimeout(() => resolve(work.meanwhile(job.doing)), patience);
    });
    return await Promise.race([job.result as Promise<T>, outOfPatience]);
  } finally {
    clearTimeout(timer);
    clearInterval(pulse);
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
  const own = call.as({ ...call.caller, progress });
  const place = `${project.root} ${work.key}`;
  for (const warning of unheard.get(place) ?? []) own.warn(warning);
  unheard.delete(place);
  const result = Promise.resolve().then(() => work.run(own, () => waiters.size > 0));
  const end = (): void => {
    jobs.delete(work.key);
    if (waiters.size === 0 && own.warnings.size > 0) unheard.set(place, own.warnings);
  };
  const job: Job = { call: own, waiters, doing: 'Working', result: result.finally(end) };
  jobs.set(work.key, job);
  project.track(job.result);
  return job;
}
