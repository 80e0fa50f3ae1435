import { renameSync } from 'node:fs';
import { expect } from 'vitest';
import { commitAsPerson, planIsWhole, rootIsFree, squashedRefOf, start } from './moves.js';

const mayRewrite = (world) => rootIsFree(world) && planIsWhole(world);
const firstCommit = ({ repo }) => repo.git('rev-list', '--max-parents=0', 'HEAD');
const controlFiles = ({ repo }) => ['PLAN.md', 'SPEC.md', 'AGENTS.md'].map((name) => repo.has(name) && repo.read(name));

/** The person commits what they have, and rewrites the base. What it holds must stay as it is, and pass the audit. */
function rewriting(rewrite) {
  return (world) => {
    const { repo, model } = world;
    if (repo.git('status', '--porcelain') !== '') commitAsPerson(world);
    const before = controlFiles(world);
    rewrite(world);
    expect(controlFiles(world)).toEqual(before);
    world.commits = [repo.git('rev-parse', 'HEAD')];
    world.uncounted = Number(repo.git('rev-list', '--first-parent', '--count', 'HEAD')) - 1 - model.entries.length;
    expect(repo.clone(`file://${repo.root}`).cli(['audit', 'verify'])).toMatchObject({ status: 0 });
  };
}

const isLandable = ({ id, parallel, work }) => parallel && !(`${id}/BAD` in work);

/** What a person does to the history, beside the moves that leave it alone. */
export const REWRITING_MOVES = {
  rebase: [
    3,
    mayRewrite,
    rewriting((world) => {
      const { repo, model } = world;
      const path = `${world.fresh('upstream')}.txt`;
      repo.git('switch', '-q', '--detach', firstCommit(world));
      repo.write(path, 'theirs\n');
      repo.git('add', path);
      repo.git('commit', '-qm', 'Upstream');
      repo.git('rebase', '-q', 'HEAD', world.base);
      model.base[path] = 'theirs\n';
    }),
  ],
  squash: [
    1,
    mayRewrite,
    rewriting((world) => {
      world.repo.git('reset', '-q', '--soft', firstCommit(world));
      world.repo.commitAll(world.fresh('Squash '));
    }),
  ],
  amend: [
    2,
    mayRewrite,
    rewriting((world) => world.repo.git('commit', '-q', '--amend', '--allow-empty', '-m', world.fresh('Amended '))),
  ],
  'land a phase, start another, and reset the landing away': [
    3,
    (world) => mayRewrite(world) && world.model.running.some(isLandable),
    async (world) => {
      const { repo, model } = world;
      commitAsPerson(world);
      const [phase, base] = [world.pick(model.running.filter(isLandable)), { ...model.base }];
      await world.call('complete_phase', { phase_id: phase.id, summary: 'Bad' }, model.complete(phase));
      world.squashed.push(...squashedRefOf(world, phase));
      const next = model.phases.filter(
        (each) => each.parallel && each.needs !== phase && model.obstacles(each).length === 0,
      );
      if (next.length > 0) await start(world, world.pick(next));

      repo.git('reset', '-q', '--hard', 'HEAD^');

      model.base = base;
      model.takenBack.push(model.entries.pop());
      phase.status = 'pending';
      await world.call('update_phase', { phase_id: phase.id, status: 'pending' }, []);
    },
  ],
  'rename the base': [
    1,
    () => true,
    (world) => {
      const name = world.fresh('trunk');
      world.repo.git('branch', '-m', world.base, name);
      world.base = name;
    },
  ],
  'rename the folder': [
    1,
    () => true,
    async (world) => {
      const { root } = world.repo;
      await world.agent.close();
      world.repo = world.repo.at(`../${world.fresh('project')}`);
      renameSync(root, world.repo.root);
      for (const workspace of Object.values(world.workspaces))
        workspace.root = workspace.root.replace(root, world.repo.root);
      world.agent = await world.repo.agent();
    },
  ],
};
