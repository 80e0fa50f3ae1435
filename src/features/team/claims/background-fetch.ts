/** Fetches other clones' claims for a read, which must not wait for the network. */
import { now, type Project } from '../../../core/project.js';
import { Lock } from '../../../platform/disk/lock.js';
import { localRemoteFolder, refsUnder } from '../../../platform/git/remote.js';
import { ifPossible } from '../../../platform/if-possible.js';
import { lastFetch, type RemoteState } from '../../../work/attempt/claims.js';
import type { Remote } from '../remote/connection.js';
import { CLAIMS, readClaims } from '../remote/connection.js';

/** Keeps what `read` finds, unless another call has fetched meanwhile. A remote that is read in place gives no tip. */
async function rememberIfLatest(remote: Remote, read: () => Promise<RemoteState>): Promise<void> {
  const file = lastFetch(remote.project);
  const before = file.read();
  const fetched = await read();
  const release = remote.lock.tryAcquire();
  try {
    if (release && file.read() === before) remote.remember({ tip: before?.tip, ...fetched });
  } finally {
    release?.();
  }
}

const FETCH_EVERY = 3000;
const lastBegun = new WeakMap<Project, number>();

function fetchInBackground(remote: Remote): void {
  const { project } = remote;
  if (Date.now() - (lastBegun.get(project) ?? 0) < FETCH_EVERY) return;
  lastBegun.set(project, Date.now());
  const release = new Lock('remote', project.phaseFile('locks', 'remote', '.glance')).tryAcquire();
  if (release) project.track(rememberIfLatest(remote, () => remote.read(true)).finally(release));
}

/**
 * Learns what it can without waiting for the network. A remote that is a folder on this machine is read at once. Any
 * other is fetched in the background if the process stays, so that the next read knows more.
 */
export async function fetchClaimsForRead(remote: Remote): Promise<void> {
  const { project, call, name } = remote;
  const folder = await localRemoteFolder(project.checkout, name);
  const inPlace = async (path: string): Promise<RemoteState> => ({
    at: now(),
    ...readClaims(project, remote, await refsUnder(path, CLAIMS, 1000)),
  });
  try {
    if (folder) return await rememberIfLatest(remote, () => inPlace(folder));
  } catch {
    // A slow or read-only disk does not stop a read, which says how old its knowledge is.
  }
  if (call.caller.patience !== undefined || call.caller.via === 'web') ifPossible(() => fetchInBackground(remote));
}
