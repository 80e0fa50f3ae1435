import { Call } from './call.js';
import type { Project } from './project.js';

/** Work that may outlast a client's time-out. It goes on after the reply, and the same call joins it again. */
interface LongWork<T> {
  /** Calls with the same key share one run. */
  key: string;
  /** `isAwaited` says whether any caller is waiting just now. `missed` is the result of a run that ended while none was. */
  run(call: Call, isAwaited: () => boolean, missed?: Promise<T>): Promise<T>;
  /** The reply for a caller that can wait no longer. `doing` is the latest line of progress. */
  meanwhile(doing: string): T;
}

interface Task {
  call: Call;
  result: Promise<unknown>;
  waiters: Set<Call>;
  doing: string;
  /** Aborted when the last caller that waited for it cancelled. */
  cancelled: AbortController;
}

const tasksByProject = new WeakMap<Project, Map<string, Task>>();

/** Tasks that ended while nobody was waiting, kept for the call that comes for the result. */
const uncollected = new Map<string, Task>();

export async function runOrJoin<T>(project: Project, call: Call, work: LongWork<T>): Promise<T> {
  const { patience, signal } = call.caller;
  if (patience === undefined) return work.run(call, () => true);
  const tasks = tasksByProject.get(project) ?? new Map<string, Task>();
  tasksByProject.set(project, tasks);
  const earlier = tasks.get(work.key);
  if (earlier?.cancelled.signal.aborted) await earlier.result.catch(() => {});
  const task = tasks.get(work.key) ?? startTask(project, call, work, tasks);
  const cancel = (): void => {
    task.waiters.delete(call);
    if (task.waiters.size === 0) task.cancelled.abort();
  };
  let timer: NodeJS.Timeout | undefined;
  const pulse = setInterval(() => call.progress(task.doing), 2000);
  task.waiters.add(call);
  signal?.addEventListener('abort', cancel);
  if (signal?.aborted) cancel();
  try {
    const timedOut = new Promise<T>((resolve) => {
      timer = setTimeout(() => resolve(work.meanwhile(task.doing)), patience);
    });
    return await Promise.race([task.result as Promise<T>, timedOut]);
  } finally {
    clearTimeout(timer);
    clearInterval(pulse);
    signal?.removeEventListener('abort', cancel);
    task.waiters.delete(call);
    for (const warning of task.call.warnings) call.warn(warning);
  }
}

function startTask<T>(project: Project, call: Call, work: LongWork<T>, tasks: Map<string, Task>): Task {
  const waiters = new Set([call]);
  const progress = (message: string): void => {
    task.doing = message;
    for (const waiter of waiters) waiter.progress(message);
  };
  const cancelled = new AbortController();
  const own = new Call(call.tool, call.args, { ...call.caller, progress, signal: cancelled.signal });
  const name = `${project.root} ${work.key}`;
  const missed = uncollected.get(name);
  for (const warning of missed?.call.warnings ?? []) own.warn(warning);
  uncollected.delete(name);
  const result = Promise.resolve().then(() => work.run(own, () => waiters.size > 0, missed?.result as Promise<T>));
  const end = (): void => {
    tasks.delete(work.key);
    if (waiters.size === 0) uncollected.set(name, task);
  };
  const task: Task = { call: own, waiters, doing: 'Working', cancelled, result: result.finally(end) };
  tasks.set(work.key, task);
  project.track(task.result);
  return task;
}
