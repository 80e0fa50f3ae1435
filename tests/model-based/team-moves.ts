import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';

/** A start and a refused landing may bring the local base into the branch. */
function readBranch(member, phase) {
  if (phase.work) phase.onBranch = member.codeOf(`feature/${phase.id}`).map((line) => line.split('\t')[1]);
}

async function start(world, member, phase, resume) {
  const { workspace } = await member.call(
    'start_phase',
    { phase_id: phase.id, resume },
    member.model.start(phase, resume),
  );
  if (!workspace) return;
  readBranch(member, phase);
  member.workspaces[phase.id] = member.repo.at(workspace);
  write(world, member, phase, world.pick(['one', 'two', 'with space']));
}

function write(world, member, phase, name) {
  const [path, text] = [`${phase.id}/${name}`, `${world.fresh('work ')}\n`];
  member.workspaces[phase.id].write(path, text);
  phase.work[path] = text;
}

async function complete(world, member, phase) {
  const args = { phase_id: phase.id, summary: 'Done' };
  if ((await member.call('complete_phase', args, member.model.complete(phase))).error) return readBranch(member, phase);
  const verified = readFileSync(join(member.repo.env.HOME, 'verified'), 'utf8').trim();
  expect(world.codeOf('main')).toEqual(member.codeOf(verified));
}

const always = () => true;
const anyRunning = ({ model }) => model.running.length > 0;
const elsewhere = (model) => model.phases.filter((phase) => model.runsElsewhere(phase));
const anyElsewhere = ({ model }) => elsewhere(model).length > 0;
const onRunning = (move) => (world, member) => move(world, member, world.pick(member.model.running));

/** Each move of one clone: how often it comes up, when it is possible, and what it does. */
export const TEAM_MOVES = {
  // Among the first few that are open, so that the clones meet. Now and then any.
  start: [
    6,
    always,
    (world, member) => {
      const { model } = member;
      const open = model.phases.filter((phase) => !phase.work && model.obstacles(phase).length === 0).slice(0, 2);
      return start(world, member, (world.roll(6) > 0 && world.pick(open)) || world.pick(model.phases), false);
    },
  ],
  'take over': [3, anyElsewhere, (world, member) => start(world, member, world.pick(elsewhere(member.model)), true)],
  work: [2, anyRunning, onRunning((world, member, phase) => write(world, member, phase, world.pick(['one', 'two'])))],
  'break or mend the checks': [
    1,
    anyRunning,
    onRunning((world, member, phase) => {
      const path = `${phase.id}/BAD`;
      if (!(path in phase.work)) return write(world, member, phase, 'BAD');
      rmSync(member.workspaces[phase.id].path(path));
      delete phase.work[path];
    }),
  ],
  commit: [
    4,
    anyRunning,
    onRunning(async (_world, member, phase) => {
      const { published } = await member.call('commit_phase', { phase_id: phase.id, commit_message: 'Work' }, []);
      expect(published).toBe(member.model.commit(phase));
    }),
  ],
  complete: [4, anyRunning, onRunning(complete)],
  fail: [
    4,
    anyRunning,
    onRunning(async (world, member, phase) => {
      const { model } = member;
      const { work } = phase;
      model.fail(phase);
      const reply = await member.call('fail_phase', { phase_id: phase.id, error_log: world.fresh('error ') }, []);
      if (!phase.lost) expect(reply.attempts).toBe(phase.attempts);
      expect(model.saved).not.toHaveProperty([reply.saved_ref]);
      model.saved[reply.saved_ref] = work;
      member.expectHolds(reply.saved_ref, work);
    }),
  ],
  'edit the checks away and complete': [
    1,
    anyRunning,
    onRunning(async (world, member, phase) => {
      const spec = member.repo.read('SPEC.md');
      member.repo.edit('SPEC.md', /verify: .*\n/, '');
      // The edit is held, so the checks decide as ever.
      await complete(world, member, phase);
      expect(member.repo.git('show', 'main:SPEC.md')).toContain('verify: ');
      member.repo.write('SPEC.md', spec);
    }),
  ],
  sync: [
    2,
    always,
    (_world, { repo, model }) => expect(repo.cli(['sync', '--json']).json.error?.code).toBe(model.sync()),
  ],
  'rename a phase by hand': [
    1,
    always,
    (world, member) => {
      const { id } = world.pick(member.model.phases.filter((_, n) => world.members[n % 2] === member));
      member.names[id] = `'Phase  ${world.fresh('named')}'`;
      member.repo.edit('PLAN.md', new RegExp(`(?<=id: ${id}\\n.*?name: )'.*?'`, 's'), member.names[id]);
    },
  ],
  'commit as a person, and leave an ignored file': [
    1,
    ({ model }) => !model.rootIsTaken,
    (world, { repo, model, commits }) => {
      const name = world.fresh('own');
      model.base[`${name}.txt`] = model.person.ignored[`${name}.local`] = name;
      for (const ending of ['txt', 'local']) repo.write(`${name}.${ending}`, name);
      repo.git('add', `${name}.txt`);
      repo.git('commit', '-qm', 'By a person');
      commits.push(repo.git('rev-parse', 'HEAD'));
    },
  ],
  'the remote goes away': [1, ({ model }) => !model.remote.away, (world) => world.toggleRemote()],
  'the remote comes back': [4, ({ model }) => model.remote.away, (world) => world.toggleRemote()],
};
