import { expect, test } from 'vitest';
import { initialised, Phase } from './project.js';

/** What must hold for any project with no more than `init`. */
export function worksAfterInit(sample) {
  test.for([
    ['the root', false],
    ['a worktree', true],
  ])('a change in %s lands only once nothing in it is broken', async ([, parallel]) => {
    const repo = initialised(sample, { parallel });
    const phase = await Phase.start(repo, await repo.agent(), 'a', sample.good);
    expect(phase.workspace.root !== repo.root).toBe(parallel);
    for (const [change, output] of sample.breaks) {
      await phase.change(change).isRefused(output);
      phase.undo(change);
    }
    await phase.lands();
    const landed = repo.git('diff', '--name-only', 'main^', 'main', '--', ':!*.md');
    expect(landed.split('\n')).toEqual(Object.keys(sample.good).sort());
  });

  test('doctor --checks sees every language', () => {
    const { status, stdout, json } = initialised(sample).cli(['doctor', '--checks', '--json']);
    expect(status, stdout).toBe(0);
    const { languages } = json.checks;
    expect(languages.filter(({ seen_by }) => seen_by.length === 0)).toEqual([]);
    expect([...new Set(languages.map(({ language }) => language))].sort()).toEqual(sample.languages);
  });
}
