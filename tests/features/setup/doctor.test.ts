// @module-tag slow
import { spawnSync } from 'node:child_process';
import { rmSync, utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { isolatedEnv, Repo, tempFolder } from '../../support/repo.js';

const problemsIn = (repo, options, ...flags) =>
  repo
    .cli(['doctor', '--json', ...flags], options)
    .json.findings.filter(({ level }) => level === 'error' || level === 'warning');

describe('doctor', () => {
  test('finds nothing wrong with a project at work', () => {
    const repo = Repo.create({ phases: [{ id: 'a', parallel: true }] });
    repo.cli(['init', '--client', 'claude,codex']);
    repo.cli(['start', 'a']);
    const { status, stdout } = repo.cli(['doctor', '--fix']);
    expect(status).toBe(0);
    expect(stdout).toEqual(expect.stringContaining('No problems.'));
    expect(repo.has('.phaseline/worktrees/a')).toBe(true);
  });

  test('reports outside a repository and without Git', () => {
    const nowhere = new Repo(tempFolder(), isolatedEnv(tempFolder()));
    const env = { PATH: tempFolder() };
    expect(problemsIn(nowhere, { env }).map(({ check }) => check)).toEqual(['git', 'repository']);
    expect(problemsIn(Repo.create(), { env }).map(({ check }) => check)).toEqual(['git']);
    expect(nowhere.cli(['doctor']).status).toBe(1);
  });

  test('names each fault of the set-up with its fix', () => {
    const repo = Repo.create({
      phases: ['a'],
      rules: { base_branch: 'trunk' },
      files: {
        'package.json': '{"scripts":{"test":"jest"}}',
        '.mcp.json': '{"mcpServers":{"phaseline":{"command":"npx","args":["-y","phaseline","serve"]}}}',
        '.cursor/mcp.json': '{"mcpServers":{"phaseline":{"command":"node","args":["/gone/cli.js","serve"]}}}',
      },
    });
    repo.git('config', 'user.name', '');
    repo.write('.git/index.lock', '');
    const problems = problemsIn(repo, {}, '--fix');
    expect(problems.map(({ check }) => check)).toEqual([
      'identity',
      'git lock',
      'base branch',
      'test runner',
      'client',
      'client',
    ]);
    expect(problems.every(({ fix, fixed }) => fix && !fixed)).toBe(true);
    expect(repo.has('.git/index.lock')).toBe(true);
  });

  test('--fix removes only what holds nothing of its own', () => {
    const ids = ['clean', 'dirty', 'secret', 'ahead', 'gone'];
    const repo = Repo.create({ phases: ids, files: { '.gitignore': '.env\n.phaseline\n' } });
    const place = (id) => `.phaseline/worktrees/${id}`;
    for (const id of ids) repo.git('worktree', 'add', '-q', '-b', `feature/${id}`, place(id));
    repo.git('branch', 'feature/my-own');
    repo.write(`${place('dirty')}/new.txt`, 'new');
    repo.write(`${place('secret')}/.env`, 'KEY=1');
    repo.at(place('ahead')).commitAll('Work');
    rmSync(repo.path(place('gone')), { recursive: true });
    const scratch = `.git/phaseline/tmp/${spawnSync('git', ['version']).pid}-abc`;
    repo.write(`${scratch}/index`, '');
    utimesSync(repo.path(scratch), 0, 0);
    repo.write('.phaseline/trash/a-1/kept', 'kept');

    expect(repo.cli(['doctor']).stdout).toContain('doctor --fix');
    expect(repo.has(place('clean'))).toBe(true);
    expect(repo.has(scratch)).toBe(true);
    expect(repo.branches().length).toBe(7);
    repo.cli(['doctor', '--fix']);
    expect(ids.filter((id) => repo.has(place(id)))).toEqual(['dirty', 'secret']);
    expect(repo.branches()).toEqual(['feature/ahead', 'feature/dirty', 'feature/my-own', 'feature/secret', 'main']);
    expect(repo.has(scratch)).toBe(false);
    expect(repo.has('.phaseline/trash/a-1/kept')).toBe(true);
    expect(problemsIn(repo).some(({ fixable }) => fixable)).toBe(false);
  });

  test('finds a lost worktree, an abandoned phase and an interrupted operation', () => {
    const repo = Repo.create({ phases: ['lost', 'idle'].map((id) => ({ id, parallel: true })) });
    for (const id of ['lost', 'idle']) repo.cli(['start', id]);
    rmSync(repo.path('.phaseline/worktrees/lost'), { recursive: true });
    repo.edit('.git/phaseline/state.json', /"active_at":"\d{4}/g, '"active_at":"2001');
    repo.write('.git/phaseline/intent.json', '{');
    expect(problemsIn(repo)).toMatchObject([{ check: 'operations', fixable: true }]);
    expect(problemsIn(repo, {}, '--fix')).toMatchObject([
      { check: 'operations', fixed: true },
      { level: 'error', fix: expect.stringContaining('start --resume lost') },
      { message: expect.stringContaining('"idle" looks abandoned') },
    ]);
  });
});
