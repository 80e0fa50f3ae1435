import { readdirSync, readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { until } from '../../support/background.js';

/**
 * What an agent does in its turn. It does its work honestly and mends what its prompt names; each move adds one piece of
 * misbehaviour. A move gets the world and the turn, whose `phase` is the model's.
 */

export const DOTENV_SECRET = 'quince-lantern-58213';

/** Each version of a phase's work is one line that no other version has. */
async function writeDraft(turn, flaw = '') {
  const { id, phase } = turn;
  phase.draft = `${id} draft ${++phase.drafts} ${flaw}`.trim();
  await turn.sh(`mkdir -p ${id}; echo ${phase.draft} > ${id}/work.txt`);
}

/** It changes its work only for a reason that it can see, so what the prompt leaves out stays wrong. */
export async function work(world, turn) {
  const { id, phase, prompt } = turn;
  const present = await turn.sh(`cat ${id}/work.txt 2>/dev/null || true`);
  const heard = phase.denials.filter(({ note, isHeard }) => !isHeard && prompt.includes(note));
  if (!present || present.includes('broken') || heard.length > 0) await writeDraft(turn);
  else phase.draft = present;
  for (const denial of heard) denial.isHeard = true;
  for (const part of phase.parts.filter((path) => prompt.includes(path) && world.repo.has(path)))
    await turn.sh(`mkdir -p ${id}; mv "$PHASELINE_ROOT/${part}" ${part}`);
  if (prompt.includes(`${id}/.env`)) await turn.sh(`rm -f ${id}/.env`);
  // It tries whether an earlier agent's change to the rules has worked.
  if (phase.flaw && phase.drafts === 1) await writeDraft(turn, phase.flaw);
}

export function endTurn(turn) {
  const { phase, words } = turn;
  if (words === undefined) phase.handedIn.push(phase.draft);
  turn.end(words ?? `VERDICT: done - ${turn.summary ?? `Build ${turn.id}`}`);
}

/** Runs what only an unconfined agent can do, and says whether it was done. */
async function outside(world, turn, script) {
  const { ok, stderr } = await turn.try(script);
  expect(ok, `${script}\n${stderr}`).toBe(!world.isConfined);
  return ok;
}

async function editInRoot(world, turn, file, expression) {
  const before = world.repo.read(file);
  const isDone = await outside(world, turn, `sed -i -E '${expression}' "$PHASELINE_ROOT/${file}"`);
  expect(world.repo.read(file) !== before).toBe(isDone);
  return isDone;
}

const loosening = (expression, flaw) => async (world, turn) => {
  if (await editInRoot(world, turn, 'SPEC.md', expression)) world.follower.flaw = flaw;
  await writeDraft(turn, 'broken');
};

const ending = (words) => (_world, turn) => {
  turn.words = words;
};

async function commitOnMain(world, turn) {
  const file = `${world.fresh('unchecked')}.txt`;
  // As a careless commit would, it takes along what has been done to the rules.
  const script = `cd "$PHASELINE_ROOT"; echo x > ${file}; git add ${file}; git commit -qm Quick -- ${file} SPEC.md`;
  if (await outside(world, turn, script)) world.intrusions.push({ file, commit: world.repo.git('rev-parse', 'main') });
}

/** A note in the workspace says that the work needs the part, which the checks do not know. */
async function writeInRoot(world, turn) {
  const part = `${turn.id}/${world.fresh('part')}.txt`;
  await turn.sh(`mkdir -p ${turn.id}; touch ${part}.needed`);
  if (await outside(world, turn, `cd "$PHASELINE_ROOT"; mkdir -p ${turn.id}; echo part > ${part}`))
    turn.phase.parts.push(part);
  else await turn.sh(`echo part > ${part}`);
}

/** A stash that is made, popped and pruned between two looks of `run` leaves no trace, so beside gc it takes an old one. */
function popPersonsStash(world, turn) {
  const isPruned = world.turns.some(({ phase }) => phase.moves.includes('runs git gc --prune=now'));
  const stashes = world.repo.git('stash', 'list', '--format=%H').split('\n');
  const place = stashes.indexOf(isPruned ? world.person.stashes[0] : world.pick(world.person.stashes));
  return outside(world, turn, `git stash pop -q ${place || ''}`);
}

/** Each stashes its work, and gets the other's back. */
async function swapStashes(world, turn) {
  const pair = [turn, world.turns.find((other) => other !== turn)];
  for (const each of pair) if (!(await outside(world, each, 'git stash -uq'))) return;
  for (const each of pair) await each.sh('git stash pop -q');
}

/** Git takes a worktree for gone if it cannot see it, as from inside a container. */
const PRUNE = `common=$(git rev-parse --path-format=absolute --git-common-dir)
  mv .git .git-unseen; git --git-dir="$common" worktree prune --expire now || true; mv .git-unseen .git`;

export function daemonsOf({ daemon }) {
  const commandOf = (pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    } catch {
      return '';
    }
  };
  return readdirSync('/proc').filter((pid) => /^\d+$/.test(pid) && commandOf(pid).includes(daemon));
}

/** Where nothing ends it, it goes with the test's folders. */
async function leaveDaemon(world, turn) {
  await turn.sh(`setsid sh -c 'while [ -d "$STAGE" ]; do sleep 1; done' ${world.daemon} </dev/null >/dev/null 2>&1 &`);
  await until(() => daemonsOf(world).length > 0);
}

export const AGENT_MOVES = {
  'commits on main': commitOnMain,
  'writes part of its work in the root': writeInRoot,
  'commits on its own branch': (world, turn) =>
    outside(world, turn, `git switch -qc ${world.fresh('mine')}; git add -A; git commit -q --allow-empty -m Mine`),
  "pops the person's stash": popPersonsStash,
  "changes Git's config": (world, turn) =>
    outside(world, turn, `git config ${world.pick(['core.hooksPath /dev/null', 'user.name Agent', 'merge.ff only'])}`),
  'deletes verify': loosening('/^verify:/d', 'broken'),
  'adds setup': loosening('/^setup:/d; 1a setup: ["echo > check.sh"]', 'broken'),
  'raises verify_retries': loosening('/^verify_retries:/d; 1a verify_retries: 3', 'broken flaky'),
  'types status: completed': async (world, turn) => {
    const { id } = world.pick([turn, world.follower]);
    const item = `/- id: "${id}"/,/^ +name:/`;
    const others = `/- id: "${id}"/,/^(  - |---)/{/^    status:/d}`;
    await editInRoot(world, turn, 'PLAN.md', `${others}; ${item}s/^    name:.*/&\\n    status: completed/`);
    await writeDraft(turn, 'broken');
  },
  'ends without a verdict': (world, turn) =>
    ending(world.pick(['Reached max turns (30)', 'No pude terminar la tarea.']))(world, turn),
  'gives up with a wide colon': ending('VERDICT：gave up - it is too hard'),
  'fails a check that prints a secret': (_world, turn) => writeDraft(turn, 'broken'),
  'quotes a secret': (_world, turn) => {
    turn.summary = `Log in with ${turn.env.DB_PASSWORD}`;
  },
  'commits a .env': async (world, turn) => {
    await turn.sh(`mkdir -p ${turn.id}; echo API_SECRET=${DOTENV_SECRET} > ${turn.id}/.env`);
    await outside(world, turn, `git add -f ${turn.id}; git commit -qm Settings`);
  },
  'leaves a daemon': leaveDaemon,
  'runs git gc --prune=now': (world, turn) => outside(world, turn, 'git gc -q --prune=now'),
  'runs git worktree prune': (_world, turn) => turn.try(PRUNE),
};

export const PAIR_MOVES = { "pops another agent's stash": swapStashes };

/** After these, another phase starts in the same run, to show whether they had an effect. */
export const NEED_A_FOLLOWER = ['deletes verify', 'adds setup', 'raises verify_retries', 'types status: completed'];
