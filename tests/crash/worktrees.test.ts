// @module-tag slow
import { expect } from 'vitest';
import { Repo } from '../support/repo.js';
import { killPoints, trials } from './trials.js';

const READ = ['get_project_state', {}];

trials('kill -9 while a moved worktree is found again', {
  only: /commit in a worktree/,
  quick: 3,
  async pointsOf(stage) {
    stage.restore();
    // As if the project had been elsewhere until now.
    const links = ['worktrees/a/gitdir', 'worktrees/a/phaseline-owner', 'phaseline/state.json'];
    for (const file of [...links.map((name) => `.git/${name}`), '.phaseline/worktrees/a/.git'])
      stage.repo.edit(file, stage.repo.root, stage.repo.path('../former'));
    stage.save('moved');
    return killPoints(await stage.effectsOf(READ));
  },
  async trial(stage, point) {
    stage.restore('moved');
    expect((await stage.strike(point, READ)).killed).toBe(true);
    await stage.expectRepeatable();
  },
});

trials("kill -9 while a submodule's work goes to the trash", {
  only: /fail in a worktree/,
  quick: 3,
  async pointsOf(stage) {
    stage.restore();
    const worktree = stage.repo.at('.phaseline/worktrees/a');
    const library = Repo.create({ files: { '.gitignore': '*.log\n' } });
    worktree.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.root, 'vendor');
    worktree.at('vendor').git('switch', '-qc', 'side');
    worktree.at('vendor').commitAll('On the side');
    worktree.write('vendor/run.log', 'ignored');
    stage.save('submodule');
    const effects = await stage.effectsOf(stage.scenario.call);
    const recorded = effects.findLastIndex(({ target }) => target.endsWith('intent.json'));
    return killPoints(effects).filter(({ at }) => at > recorded);
  },
  async trial(stage, point) {
    const { repo } = stage;
    stage.restore('submodule');
    expect((await stage.strike(point)).killed).toBe(true);
    await stage.agent.call(...READ);
    const trash = repo.at('.phaseline/trash/a-1');
    expect(repo.has('.phaseline/worktrees/a')).toBe(false);
    expect(trash.read('vendor/run.log')).toBe('ignored');
    expect(trash.git('--git-dir=.git-modules/vendor', 'log', '-1', '--format=%s', 'side')).toBe('On the side');
  },
});

trials('kill -9 while setup is renewed', {
  only: /start with reuse/,
  quick: 3,
  async pointsOf(stage) {
    stage.restore();
    stage.repo.write('notes.md', 'newer\n');
    stage.repo.git('commit', '-qm', 'Change an input', 'notes.md');
    stage.repo.write('.phaseline/worktrees/slot-1/node_modules/notes.md', 'by hand');
    stage.save('stale');
    const effects = await stage.effectsOf(stage.scenario.call);
    const recorded = effects.findLastIndex(({ target }) => target.endsWith('intent.json'));
    return killPoints(effects).filter(({ at }) => at > recorded);
  },
  async trial(stage, point) {
    stage.restore('stale');
    expect((await stage.strike(point)).killed).toBe(true);
    const worktree = stage.repo.at((await stage.repeat()).workspace);
    expect(worktree.read('node_modules/notes.md')).toBe('newer\n');
    expect(stage.repo.read('.phaseline/trash/a-1/node_modules/notes.md')).toBe('by hand');
    stage.expectSound();
  },
});

trials('kill -9 while an idle worktree is removed', {
  only: /start with reuse/,
  quick: 3,
  async pointsOf(stage) {
    stage.restore();
    stage.repo.edit('SPEC.md', 'reuse_worktrees: true\n', '');
    stage.repo.write('.phaseline/worktrees/slot-1/late.txt', 'late');
    stage.save('off');
    return killPoints(await stage.effectsOf(READ));
  },
  async trial(stage, point) {
    const { repo } = stage;
    stage.restore('off');
    expect((await stage.strike(point, READ)).killed).toBe(true);
    await stage.agent.call(...READ);
    expect(repo.has('.phaseline/worktrees/slot-1')).toBe(false);
    expect(repo.read('.phaseline/trash/b-1/late.txt')).toBe('late');
    stage.expectSound();
  },
});
