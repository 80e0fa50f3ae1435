import { expect } from 'vitest';
import { filesIn } from '../crash/picture.js';
import { MOVES, planIsWhole, rootIsFree, start } from './moves.js';

export const REUSE_RULES = { reuse_worktrees: true, setup: 'mkdir made.local && echo made > made.local/package' };

const inWorktrees = ({ model }) => model.running.filter(({ parallel }) => parallel);

/** A phase starts with what `setup` made, and with no file of any other phase that has not landed. */
async function startAfresh(world) {
  const before = new Set(world.model.running);
  await start(world);
  const phase = inWorktrees(world).find((each) => !before.has(each));
  if (!phase) return;
  const files = Object.entries(filesIn(world.workspaces[phase.id].root));
  expect(files.filter(([path]) => path.includes('.local'))).toEqual([['made.local/package', 'made\n']]);
  const known = { ...world.model.base, ...phase.work };
  expect(files.filter(([path]) => /^p\d+\//.test(path) && !(path in known))).toEqual([]);
}

/** What was left in a worktree is still there, or in the trash. */
export function expectLeftoversKept({ repo, leftovers = [] }) {
  if (leftovers.length > 0)
    expect(Object.values(filesIn(repo.path('.phaseline')))).toEqual(expect.arrayContaining(leftovers));
}

export const REUSE_MOVES = {
  ...MOVES,
  start: [9, () => true, startAfresh],
  'leave an ignored file in a worktree': [
    4,
    (world) => inWorktrees(world).length > 0,
    (world) => {
      const workspace = world.workspaces[world.pick(inWorktrees(world)).id];
      const text = world.fresh('left');
      const paths = [`${text}.local`, `made.local/${text}`];
      if (workspace.read('made.local/package') === 'made\n') paths.push('made.local/package');
      workspace.write(world.pick(paths), text);
      world.leftovers = [...(world.leftovers ?? []), text];
    },
  ],
  'turn reuse off for a moment': [
    1,
    (world) => rootIsFree(world) && planIsWhole(world),
    async ({ repo, agent }) => {
      const spec = repo.read('SPEC.md');
      repo.edit('SPEC.md', 'reuse_worktrees: true\n', '');
      await agent.call('get_project_state');
      repo.write('SPEC.md', spec);
      // Turning it on again is a loosening, which is held while a phase runs.
      const { held } = await agent.call('get_project_state');
      if (held) expect(repo.cli(['approve', '--rules']).status).toBe(0);
    },
  ],
};
