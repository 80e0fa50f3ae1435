import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { controlFiles, freshClone, verify } from '../scenarios/rewriting.js';
import { Repo, writeFile } from '../support/repo.js';
import { done } from '../support/watch.js';

const tools = mkdtempSync(join(tmpdir(), 'phaseline-tools-'));
afterAll(() => rmSync(tools, { recursive: true, force: true }));

const MANIFEST = JSON.stringify({
  private: true,
  type: 'module',
  scripts: { test: 'node --test test.js', prepare: 'husky' },
  'lint-staged': { '*.js': 'prettier --write' },
  commitlint: { extends: ['@commitlint/config-conventional'] },
  devDependencies: {
    '@commitlint/cli': '19',
    '@commitlint/config-conventional': '19',
    husky: '9',
    'lint-staged': '15',
    prettier: '3',
  },
});

beforeAll(() => {
  writeFile(join(tools, 'package.json'), MANIFEST);
  execFileSync('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund', '--prefer-offline'], { cwd: tools });
}, 900_000);

test.each(['merge', 'squash'])(
  'with husky, lint-staged and commitlint, a feature is rebased and squashed, and the next begins (merge_style: %s)',
  async (style) => {
    const repo = Repo.create({
      files: {
        'package.json': MANIFEST,
        '.gitignore': 'node_modules\n',
        '.husky/pre-commit': 'lint-staged\n',
        '.husky/commit-msg': 'commitlint --edit "$1"\n',
        'test.js': 'import test from "node:test";\ntest("runs", () => {});\n',
      },
    });
    const npx = (...args) =>
      execFileSync(`node_modules/.bin/${args[0]}`, args.slice(1), { cwd: repo.root, env: repo.env });
    symlinkSync(join(tools, 'node_modules'), repo.path('node_modules'));
    npx('husky');
    repo.cli(['init']);
    // The worktrees have no packages of their own, so their hooks are the root's.
    repo.edit('SPEC.md', /^setup:.*\n( +- .*\n)*/m, `base_branch: HEAD\nmerge_style: ${style}\n`);
    const start = repo.commitAll('chore: set up phaseline');
    const agent = await repo.agent();
    const code = (id) => ({ [`src/${id}.js`]: `export const ${id}   = 1\n` });

    repo.git('switch', '-qc', 'shop');
    const [before, together, after] = [
      ['schema', 'cart'],
      ['api', 'web', 'mail'],
      ['tax', 'docs', 'polish'],
    ];
    const phases = [...before, ...together, ...after].map((id) => ({
      id,
      name: id === 'api' ? 'REST API' : `The ${id}`,
      parallel: together.includes(id),
    }));
    await agent.call('add_phases', { phases });
    repo.edit('SPEC.md', '# Specification', '# The shop');
    for (const id of before) await agent.land(id, code(id));
    for (const id of together) await agent.work(id, code(id));
    expect((await agent.refused('commit_phase', { phase_id: 'api', commit_message: 'Not conventional' })).code).toBe(
      'HOOK_FAILED',
    );
    for (const id of together) await agent.call('complete_phase', done(id));
    for (const id of after) await agent.land(id, code(id));
    expect(repo.read('src/web.js')).toBe('export const web = 1;\n');
    npx('commitlint', '--from', start);
    const files = controlFiles(repo);

    repo.git('switch', '-q', 'main');
    repo.write('CHANGES.md', 'Moved on\n');
    repo.commitAll('docs: move on');
    repo.git('rebase', '-q', 'main', 'shop');
    expect(controlFiles(repo)).toEqual(files);
    expect(verify(repo).verified).toBe(8);
    repo.git('switch', '-q', 'main');
    repo.git('merge', '-q', '--squash', 'shop');
    repo.commitAll('feat: the shop');
    repo.git('branch', '-D', 'shop');
    expect(controlFiles(repo)).toEqual(files);
    expect(verify(freshClone(repo))).toMatchObject({ ok: true, verified: 8, rewritten: true });

    repo.git('switch', '-qc', 'next');
    await agent.call('add_phases', { phases: [{ id: 'refunds', name: 'Refunds', depends_on: ['cart'] }] });
    expect((await agent.land('refunds', code('refunds'))).warnings).toBeUndefined();
    expect(verify(repo).verified).toBe(9);
    expect(repo.git('diff', '--name-only', 'main', 'next')).toBe('AGENTS.md\nPLAN.md\nsrc/refunds.js');
  },
);
