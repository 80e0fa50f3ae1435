import { rmSync } from 'node:fs';
import { expect } from 'vitest';

/** Mostly a phase for which the call makes sense, and now and then any. */
function target(world, sensible) {
  return (world.roll(6) > 0 && world.pick(sensible)) || world.pick(world.model.phases);
}

export async function start(world, chosen) {
  const { model } = world;
  const phase =
    chosen ??
    target(
      world,
      model.phases.filter((each) => model.obstacles(each).length === 0),
    );
  const { workspace } = await world.call('start_phase', { phase_id: phase.id }, model.start(phase));
  if (workspace) world.workspaces[phase.id] = world.repo.at(workspace);
}

export function write(world, phase, name) {
  const [path, text] = [`${phase.id}/${name}`, `${world.fresh('work ')}\n`];
  world.workspaces[phase.id].write(path, text);
  phase.work[path] = text;
}

/** Under `merge_style: squash`, a ref must keep the commits of a phase that has just landed, if it made any. */
export function squashedRefOf({ repo, model }, { id }) {
  const number = model.attemptsOf(id);
  const ref = `refs/phaseline/attempts/${id}/${number}`;
  const entry = repo.read('AGENTS.md').split('### Phase').at(-1);
  return repo.read('SPEC.md').includes('squash') && entry.includes('- Commit:') ? [ref] : [];
}

async function complete(world, phase) {
  const { model, repo } = world;
  const reply = await world.call('complete_phase', { phase_id: phase.id, summary: 'Done' }, model.complete(phase));
  if (reply.error || reply.already) return;
  world.expectBaseChecked();
  world.squashed.push(...squashedRefOf(world, phase));
  if (world.roll(3) > 0) return;
  const clone = repo.clone();
  world.expectTruthIn(clone, clone.cli(['status', '--json']).json);
}

export function commitAsPerson(world) {
  const { base, person } = world.model;
  base['README.md'] = `${world.fresh('Version ')}\n`;
  world.repo.write('README.md', base['README.md']);
  Object.assign(base, person.staged, person.untracked);
  Object.assign(person, { staged: {}, untracked: {} });
  world.commits.push(world.repo.commitAll('By a person'));
}

const always = () => true;
const anyRunning = ({ model }) => model.running.length > 0;
export const rootIsFree = ({ model }) => !model.rootIsTaken;
export const planIsWhole = ({ broken }) => !broken;

/** Each move: how often it comes up, when it is possible, and what it does. */
export const MOVES = {
  start: [7, always, start],
  work: [
    6,
    anyRunning,
    (world) => write(world, world.pick(world.model.running), world.pick(['one', 'two', 'with space'])),
  ],
  'break or mend the checks': [
    2,
    anyRunning,
    (world) => {
      const phase = world.pick(world.model.running);
      const path = `${phase.id}/BAD`;
      if (!(path in phase.work)) return write(world, phase, 'BAD');
      rmSync(world.workspaces[phase.id].path(path));
      delete phase.work[path];
    },
  ],
  commit: [
    2,
    anyRunning,
    (world) => {
      const phase = target(world, world.model.running);
      return world.call('commit_phase', { phase_id: phase.id, commit_message: 'Work' }, world.model.commit(phase));
    },
  ],
  complete: [3, anyRunning, (world) => complete(world, target(world, world.model.running))],
  fail: [
    3,
    anyRunning,
    async (world) => {
      const { model } = world;
      const phase = target(world, model.running);
      const args = { phase_id: phase.id, error_log: world.fresh('error ') };
      const { saved_ref } = await world.call('fail_phase', args, model.fail(phase));
      if (saved_ref) world.expectHolds(saved_ref, model.saved[saved_ref]);
    },
  ],
  update: [
    3,
    always,
    async (world) => {
      const { model } = world;
      const phase = target(
        world,
        model.phases.filter(({ status }) => /in_progress|blocked|failed/.test(status)),
      );
      const status = world.pick(['pending', 'pending', 'deferred', 'blocked', 'skipped']);
      await world.call('update_phase', { phase_id: phase.id, status }, model.update(phase, status));
      if (phase.work) world.expectHolds(`feature/${phase.id}`, phase.status === 'in_progress' ? {} : phase.work);
    },
  ],
  'edit the checks away and complete': [
    1,
    anyRunning,
    async (world) => {
      const spec = world.repo.read('SPEC.md');
      world.repo.edit('SPEC.md', /verify: .*\n/, '');
      // The edit is held, so the checks decide as ever.
      await complete(world, world.pick(world.model.running));
      expect(world.repo.git('show', `${world.base}:SPEC.md`)).toContain('verify: ');
      world.repo.write('SPEC.md', spec);
    },
  ],
  'add a phase by hand': [
    2,
    (world) => planIsWhole(world) && world.model.phases.length < 50,
    (world) => world.addPhase(),
  ],
  'add a comment by hand': [1, planIsWhole, (world) => world.type('phases:', `# ${world.fresh('note ')}\nphases:`)],
  'unlock by hand': [
    2,
    (world) => planIsWhole(world) && world.model.phases.some((phase) => world.model.isLocked(phase)),
    async (world) => {
      const phase = world.model.phases.find((each) => world.model.isLocked(each));
      world.repo.edit(
        'PLAN.md',
        new RegExp(`(id: ${phase.id}\\n.*?attempts: )\\d+`, 's'),
        (_all, start) => `${start}0`,
      );
      const { warnings, held } = await world.agent.call('get_project_state');
      expect(warnings.join()).toContain('attempts lowered');
      // While a phase runs, the edit could be its agent's.
      expect(held !== undefined).toBe(anyRunning(world));
      if (held) {
        await world.call('start_phase', { phase_id: phase.id }, world.model.obstacles(phase));
        expect(world.repo.cli(['approve', '--rules']).status).toBe(0);
      }
      phase.attempts = 0;
    },
  ],
  'break the plan': [
    1,
    planIsWhole,
    (world) => {
      world.repo.edit('PLAN.md', 'phases:', `phases: [${world.fresh('half typed ')}`);
      world.broken = world.repo.read('PLAN.md');
    },
  ],
  'save a buffer from before a start': [
    1,
    planIsWhole,
    async (world) => {
      const buffer = world.repo.read('PLAN.md');
      await start(world);
      world.repo.write('PLAN.md', buffer);
      world.type('Prose', `${world.fresh('More ')} Prose`);
    },
  ],
  'leave a file in the root': [
    2,
    always,
    (world) => {
      const kind = rootIsFree(world) ? world.pick(['staged', 'untracked', 'ignored']) : 'ignored';
      const path = world.fresh(kind) + (kind === 'ignored' ? '.local' : '.txt');
      world.repo.write(path, `${path}\n`);
      if (kind === 'staged') world.repo.git('add', path);
      world.model.person[kind][path] = `${path}\n`;
    },
  ],
  'commit as a person': [3, (world) => rootIsFree(world) && planIsWhole(world), commitAsPerson],
  'delete the cache': [
    1,
    // Only a running phase can be resumed, and only the cache has a good copy of a broken plan.
    (world) => planIsWhole(world) && world.model.phases.every(({ work, status }) => !work || status === 'in_progress'),
    async (world) => {
      const plan = world.repo.read('PLAN.md');
      const isStale = ({ id }) => !new RegExp(`id: ${id}\\n( {4}.*\\n)*? {4}status: in_progress`).test(plan);
      if (world.model.running.some(isStale)) return;
      rmSync(world.repo.path('.git/phaseline'), { recursive: true });
      for (const { id } of world.model.running) await world.call('start_phase', { phase_id: id, resume: true }, []);
    },
  ],
  restart: [
    1,
    always,
    async (world) => {
      await world.agent.close();
      world.agent = await world.repo.agent();
    },
  ],
};
