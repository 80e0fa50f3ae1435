import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { commitMessageOnly } from '../git/build.js';
import { refsUnder } from '../git/remote.js';
import type { EndTurn } from '../landing/publisher.js';
import { newId, slugOf } from '../plan/names.js';
import { refusalOf } from '../plan/refusal.js';
import { awakeTime } from '../system/awake.js';
import { isAlive, processName } from '../system/process-name.js';
import type { Remote } from './remote.js';

const TURNS = 'refs/phaseline/turns/';
const SEEN = 'refs/phaseline/remote/turns/';
/** A holder renews its turn this often, in milliseconds. Clocks differ, so a waiter times the silence itself. */
const RENEWAL = 15_000;
const SILENCE = 4 * RENEWAL;

async function signTurn({ project: { checkout } }: Remote): Promise<string> {
  const message = `phaseline turn\n\n${hostname()} ${processName()} ${newId()}`;
  return commitMessageOnly(checkout, message);
}

async function holderOf(
  remote: Remote,
  name: string,
): Promise<{ commit: string; machine: string; isDead: boolean } | undefined> {
  await remote.fetchAside(`+${TURNS}*:${SEEN}*`);
  const [turn] = await refsUnder(remote.project.checkout.top, SEEN + name);
  const [machine = '', process = ''] = turn?.body.split(' ') ?? [];
  return turn && { commit: turn.commit, machine: machine.slice(0, 100), isDead: isAlive(process) === false };
}

function keepTurn(remote: Remote, ref: string, first: string): EndTurn {
  let held = Promise.resolve(first);
  const renew = async (expect: string): Promise<string> => {
    const to = await signTurn(remote);
    return (await remote.push([{ ref, to, expect }])).outcome === 'pushed' ? to : expect;
  };
  const pulse = setInterval(() => {
    held = held.then((expect) => renew(expect).catch(() => expect));
  }, RENEWAL).unref();
  return async () => {
    clearInterval(pulse);
    // A turn that cannot be given back lapses.
    await refusalOf(remote.push([{ ref, expect: await held }]));
  };
}

/**
 * Waits until no other clone is checking work for the base. The turn only saves checks: what keeps the base right is
 * the push's own compare-and-swap, so a turn may be taken from a silent holder, or done without.
 */
export async function takeTurn(remote: Remote, keepWaiting: (holder: string) => boolean): Promise<EndTurn | undefined> {
  const name = slugOf(remote.base);
  const [ref, to] = [TURNS + name, await signTurn(remote)];
  let seen = { commit: '', since: 0 };
  for (let expect: string | undefined = '', races = 0, pause = 100; races < 5; pause = Math.min(pause * 1.5, 2000)) {
    const outcome = expect === undefined ? undefined : (await remote.push([{ ref, to, expect }])).outcome;
    if (outcome === 'pushed') return keepTurn(remote, ref, to);
    if (outcome === 'declined') break;
    const holder = await holderOf(remote, name);
    if (holder?.commit !== seen.commit) seen = { commit: holder?.commit ?? '', since: awakeTime() };
    expect = !holder || holder.isDead || awakeTime() - seen.since > SILENCE ? seen.commit : undefined;
    races = expect === undefined ? 0 : races + 1;
    if (!holder || expect !== undefined) continue;
    if (!keepWaiting(holder.machine)) return undefined;
    await sleep(pause);
  }
  return async () => {};
}
