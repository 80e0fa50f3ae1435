import { now, type Project } from '../engine/project.js';
import { folderOf, refsUnder } from '../git/remote.js';
import { type Fetched, lastFetch } from '../store/claims.js';
import { ifPossible } from '../system/if-possible.js';
import { Lock } from '../system/lock.js';
import { CLAIMS, readClaims } from './claim.js';
import type { Remote } from './remote.js';

/** Keeps what `read` finds, unless a conversation of ours has learned something newer meanwhile. A read in place finds no tip. */
async function noteUnlessOvertaken(remote: Remote, read: () => Promise<Fetched>): Promise<void> {
  const file = lastFetch(remote.project);
  const before = file.read();
  const fetched = await read();
  const leave = remote.lock.tryAcquire();
  try {
    if (leave && file.read() === before) remote.note({ tip: before?.tip, ...fetched });
  } finally {
    leave?.();
  }
}

const FETCH_EVERY = 3000;
const lastBegun = new WeakMap<Project, number>();

function fetchInBackground(remote: Remote): void {
  const { project } = remote;
  if (Date.now() - (lastBegun.get(project) ?? 0) < FETCH_EVERY) return;
  lastBegun.set(project, Date.now());
  const release = new Lock('remote', project.phaseFile('locks', 'remote', '.glance')).tryAcquire();
  if (release) project.track(noteUnlessOvertaken(remote, () => remote.read(true)).finally(release));
}

/**
 * Learns what it can without waiting for the network. A remote that is a folder on this machine is read at once. Any
 * other is fetched in the background if the process stays, so that the next read knows more.
 */
export async function peek(remote: Remote): Promise<void> {
  const { project, call, name } = remote;
  const folder = await folderOf(project.checkout, name);
  const inPlace = async (path: string): Promise<Fetched> => ({
    at: now(),
    ...readClaims(project, remote, await refsUnder(path, CLAIMS, 1000)),
  });
  try {
    if (folder) return await noteUnlessOvertaken(remote, () => inPlace(folder));
  } catch {
    // A slow or read-only disk does not stop a read, which says how old its knowledge is.
  }
  if (call.caller.patience !== undefined || call.caller.via === 'web') ifPossible(() => fetchInBackground(remote));
}
