/** The lease: a ref on the remote that lets one clone at a time check work for the shared base. */
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { newId, slugOf } from '../../../model/names.js';
import { refusalOf } from '../../../model/refusal.js';
import { awakeTime } from '../../../platform/awake-clock.js';
import { commitMessageOnly } from '../../../platform/git/commit-tree.js';
import { refsUnder } from '../../../platform/git/remote.js';
import { isAlive, processName } from '../../../platform/live-processes.js';
import type { ReleaseLease, TakeLease } from '../../../work/landing/merge-queue.js';
import type { Remote } from '../remote/connection.js';

const LEASES = 'refs/phaseline/turns/';
const FETCHED_LEASES = 'refs/phaseline/remote/turns/';
/** A holder renews its lease this often, in milliseconds. Clocks differ, so a waiter times the expiry itself. */
const RENEW_EVERY = 15_000;
const EXPIRES_AFTER = 4 * RENEW_EVERY;

function leaseCommit({ checkout }: Remote): Promise<string> {
  return commitMessageOnly(checkout, `phaseline turn\n\n${hostname()} ${processName()} ${newId()}`);
}

function holdLease(remote: Remote, ref: string, first: string): ReleaseLease {
  let held = Promise.resolve(first);
  const renew = async (expect: string): Promise<string> => {
    const to = await leaseCommit(remote);
    return (await remote.push([{ ref, to, expect }])).outcome === 'pushed' ? to : expect;
  };
  const renewing = setInterval(() => {
    held = held.then((expect) => renew(expect).catch(() => expect));
  }, RENEW_EVERY).unref();
  return async () => {
    clearInterval(renewing);
    // A lease that cannot be given back expires.
    await refusalOf(remote.push([{ ref, expect: await held }]));
  };
}

/**
 * Waits until no other clone is checking work for the base. The lease only saves checks: what keeps the base right is
 * the push's own compare-and-swap, so it may be taken from a silent holder, or done without.
 * Undefined when `keepWaiting` says to stop.
 */
export async function takeLease(remote: Remote, keepWaiting: (holder: string) => boolean): ReturnType<TakeLease> {
  const name = slugOf(remote.base);
  const [ref, to] = [LEASES + name, await leaseCommit(remote)];
  let seen = { commit: '', since: 0 };
  for (let expect: string | undefined = '', races = 0, pause = 100; races < 5; pause = Math.min(pause * 1.5, 2000)) {
    const outcome = expect === undefined ? undefined : (await remote.push([{ ref, to, expect }])).outcome;
    if (outcome === 'pushed') return holdLease(remote, ref, to);
    if (outcome === 'declined') break;
    await remote.fetchAside(`+${LEASES}*:${FETCHED_LEASES}*`);
    const [lease] = await refsUnder(remote.checkout.top, FETCHED_LEASES + name);
    const [machine = '', process = ''] = lease?.body.split(' ') ?? [];
    if (lease?.commit !== seen.commit) seen = { commit: lease?.commit ?? '', since: awakeTime() };
    const isFree = !lease || isAlive(process) === false || awakeTime() - seen.since > EXPIRES_AFTER;
    expect = isFree ? seen.commit : undefined;
    races = isFree ? races + 1 : 0;
    if (isFree) continue;
    if (!keepWaiting(machine.slice(0, 100))) return undefined;
    await sleep(pause);
  }
  return async () => {};
}
