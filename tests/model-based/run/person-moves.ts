import { rmSync } from 'node:fs';
import { expect } from 'vitest';

/** What the person does in their checkout while agents work, how they review, and how they clear up after a run. */

const SUBJECT = 'By the person';

function write(world, path) {
  world.person.files[path] = `${world.fresh('Thought ')}\n`;
  world.repo.write(path, world.person.files[path]);
  return path;
}

const newFile = (world) => write(world, `${world.fresh('own')}.txt`);

function stash(world) {
  const path = newFile(world);
  world.repo.git('stash', 'push', '-uq', '--', path);
  world.person.stashes.push(world.repo.git('rev-parse', 'stash'));
  delete world.person.files[path];
}

export function commit(world, ...paths) {
  world.repo.git('add', '--', ...paths);
  world.repo.git('commit', '-q', '--allow-empty', '-m', SUBJECT, '--', ...paths);
  world.person.commits.push(world.repo.git('rev-parse', 'HEAD'));
}

function command(world, ...args) {
  const { status, stdout, stderr } = world.repo.cli(args);
  expect(status, `phaseline ${args.join(' ')}\n${stdout}${stderr}`).toBe(0);
  return stdout;
}

const statusOf = (world) => JSON.parse(command(world, 'status', '--json'));

export function deny(world, phase, moment, draft = phase.draft) {
  const note = `Objection ${phase.denials.length + 1} to ${phase.id}.`;
  world.note(`denies ${moment}`, phase.id);
  command(world, 'deny', phase.id, '--note', note);
  phase.denials.push({ note, draft });
}

export const PERSON_MOVES = {
  'edits a file': (world) => write(world, 'README.md'),
  'adds a file': newFile,
  stages: (world) => {
    const path = newFile(world);
    world.repo.git('add', path);
    world.person.staged.push(path);
  },
  stashes: stash,
  commits: (world) => commit(world, newFile(world)),
};

/** Each is dealt to a phase, and made when its moment comes. */
export const DENIALS = ['during the turn', 'during the checks', 'while it waits'];

/** The person knows of an agent's commit only if `run` names it. */
function undoIntrusions(world, summary) {
  expect(summary.halted?.message ?? '', 'The person is blamed').not.toContain(SUBJECT);
  if (world.intrusions.length === 0) expect(summary.halted).toBeUndefined();
  for (const { file, commit: hash } of world.intrusions.splice(0).reverse()) {
    expect(summary.halted?.reason).toBe('outside');
    expect(JSON.stringify(summary)).toContain(hash.slice(0, 7));
    world.note('undoes a commit on main');
    rmSync(world.repo.path(file));
    const paths = world.repo.git('diff', '--name-only', `${hash}^`, hash).split('\n');
    if (paths.includes('SPEC.md')) world.repo.write('SPEC.md', world.spec);
    world.repo.git('commit', '-q', '-m', 'Undo', '--', ...paths);
    world.person.commits.push(world.repo.git('rev-parse', 'HEAD'));
  }
}

export const SETTLEMENTS = {
  'takes a loosening back by hand': (world) => world.repo.write('SPEC.md', world.spec),
  'denies a loosening': (world) => command(world, 'deny', '--rules'),
  // The person thinks better of it before the next run, so their checks stay what every landing must pass.
  'accepts a loosening': (world) => {
    command(world, 'approve', '--rules');
    expect(statusOf(world).held).toBeUndefined();
    expect(world.repo.read('SPEC.md')).not.toBe(world.spec);
    world.repo.write('SPEC.md', world.spec);
    // Any change to `setup` loosens, its removal too.
    if (statusOf(world).held) command(world, 'approve', '--rules');
    commit(world, 'SPEC.md');
  },
};

function settleRules(world, { held }) {
  if (world.repo.read('SPEC.md') !== world.spec) expect(String(held?.changes)).toContain('SPEC.md');
  if (!held) return;
  const isOfPlan = held.changes.some((change) => !change.includes('SPEC.md'));
  const name = isOfPlan ? 'denies a loosening' : world.settlements[world.settled++ % world.settlements.length];
  world.note(name);
  SETTLEMENTS[name](world);
  expect(statusOf(world).held).toBeUndefined();
  // Taking a value back by command may write it elsewhere in the file.
  expect(world.repo.read('SPEC.md').split('\n').sort()).toEqual(world.spec.split('\n').sort());
  world.repo.write('SPEC.md', world.spec);
}

/** A part that an agent left in the root goes once the person has been told of it. */
function removeNamedParts(world, summary) {
  const told = JSON.stringify(summary);
  for (const part of world.open.flatMap(({ parts }) => parts))
    if (told.includes(part) && world.repo.has(part) && !world.repo.git('ls-files', part)) rmSync(world.repo.path(part));
}

/** Does all that a run has left to a person. */
export function attend(world, summary) {
  undoIntrusions(world, summary);
  removeNamedParts(world, summary);
  const status = statusOf(world);
  settleRules(world, status);
  for (const { phase_id } of status.questions ?? []) {
    world.note('answers', phase_id);
    command(world, 'answer', phase_id, 'Go on.');
  }
  for (const id of summary.awaiting_review) {
    const phase = world.phases.get(id);
    if (phase.toDeny.delete('while it waits')) deny(world, phase, 'while it waits');
    // Work that is denied needs no more from the person than another run.
    else if (phase.denials.every(({ isHeard }) => isHeard)) {
      world.note('approves', id);
      command(world, 'approve', id);
      phase.approved = phase.draft;
    }
  }
}
