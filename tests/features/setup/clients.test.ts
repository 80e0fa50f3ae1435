// @module-tag slow
import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { CLI, Repo } from '../../support/repo.js';

const ALL = ['init', '--client', 'claude,codex,gemini,opencode', '--json'];
const findings = (repo, ...levels) =>
  repo.cli(['doctor', '--json']).json.findings.filter(({ level }) => levels.includes(level));

test('doctor misses all that an entry of an older init lacks, and init adds it once', () => {
  const server = { command: process.execPath, args: [CLI, 'serve'] };
  const json = JSON.stringify({ mcpServers: { phaseline: server } });
  const repo = Repo.create({
    phases: ['a'],
    files: {
      '.mcp.json': json,
      '.gemini/settings.json': json,
      '.codex/config.toml': `[mcp_servers.phaseline]\ncommand = "node"\nargs = ${JSON.stringify(server.args)}\n`,
      'opencode.jsonc': JSON.stringify({ mcp: { phaseline: { type: 'local', command: ['node', ...server.args] } } }),
      'CLAUDE.md': 'Do not read `@AGENTS.md`.',
      'AGENTS.md': `${'A rule.\n'.repeat(5000)}Call start_phase.\n`,
    },
  });
  expect(findings(repo, 'warning', 'error').map(({ message }) => message.split(':')[0])).toEqual([
    ...['.claude/settings.json', 'CLAUDE.md', ...Array(4).fill('.codex/config.toml')],
    ...[...Array(3).fill('.gemini/settings.json'), '.geminiignore', 'opencode.jsonc'],
  ]);
  repo.cli(ALL);
  expect(findings(repo, 'warning', 'error')).toEqual([]);
  expect(repo.read('CLAUDE.md')).toBe('Do not read `@AGENTS.md`.\n\n@AGENTS.md\n');
  expect(parse(repo.read('.codex/config.toml')).project_doc_max_bytes).toBeGreaterThan(repo.read('AGENTS.md').length);
  expect(repo.has('opencode.json')).toBe(false);
  expect(new Set(repo.cli(ALL).json.files.map(({ action }) => action))).toEqual(new Set(['kept']));
});

test("init keeps a person's settings, and names a token only for a forge and never by its value", () => {
  const repo = Repo.create({
    rules: { remote: 'origin', forge: 'gitea', worktree_dir: 'tmp/trees' },
    files: {
      '.gemini/settings.json': '{"context": {"fileName": "MINE.md"}, "mcpServers": {"phaseline": {"trust": false}}}',
      '.codex/config.toml': '[mcp_servers.phaseline]\r\nenv_vars = [\r\n  "DATABASE_URL" # tests\r\n]\r\n',
      '.claude/settings.json': '{"permissions": {"allow": ["Bash(ls)"]}}',
      '.claude/CLAUDE.md': '```\nopen',
      '.geminiignore': 'secrets',
    },
  });
  repo.cli(ALL, { env: { GITEA_TOKEN: 'made-up' } });
  expect(JSON.parse(repo.read('.gemini/settings.json'))).toMatchObject({
    context: { fileName: ['MINE.md', 'AGENTS.md'] },
    mcpServers: { phaseline: { trust: false, env: { GITEA_TOKEN: expect.stringMatching(/^\$\{GITEA_TOKEN/) } } },
  });
  const { env_vars } = parse(repo.read('.codex/config.toml')).mcp_servers.phaseline;
  expect(env_vars).toEqual(expect.arrayContaining(['DATABASE_URL', 'SSH_AUTH_SOCK', 'GITEA_TOKEN']));
  expect(env_vars).not.toContain('GH_TOKEN');
  expect(repo.read('.codex/config.toml')).toContain('"DATABASE_URL" # tests\r\n');
  expect(repo.read('.claude/settings.json')).toBe('{"permissions": {"allow": ["Bash(ls)", "mcp__phaseline"]}}');
  expect(repo.read('.claude/CLAUDE.md')).toBe('@../AGENTS.md\n\n```\nopen');
  expect(repo.read('.geminiignore')).toBe('secrets\n!/tmp/trees\n');
});

test('a CLAUDE.md that is AGENTS.md imports nothing, and a long one gets our lines at its top', () => {
  const own = 'A rule.\n'.repeat(5000);
  const repo = Repo.create({ files: { 'AGENTS.md': `---\ntitle: Ours\n---\n${own}` } });
  symlinkSync('AGENTS.md', repo.path('CLAUDE.md'));
  repo.cli(ALL);
  expect(repo.read('CLAUDE.md')).toMatch(/^---\ntitle: Ours\n---\n\n## Working with phaseline\n/);
  expect(repo.read('AGENTS.md').endsWith(`\n\n${own}`)).toBe(true);
  expect(repo.read('AGENTS.md').includes('@')).toBe(false);
  expect(findings(repo, 'warning', 'error')).toEqual([]);
});

test('a project that has rules only gets recommendations', () => {
  const old = Repo.create({ phases: ['a'], rules: { remote: 'origin', worktree_dir: '../trees' } });
  const advised = (url) => {
    old.git('config', 'remote.origin.url', url);
    return old.cli(['init', '--client', 'gemini', '--json']).json.notes.join('\n');
  };
  expect(advised('git@github.com:shop/shop.git')).toMatch(/forge: github.*--include-directories/s);
  expect(advised('https://example.com/github.com/shop.git')).not.toContain('forge');
  expect(old.read('SPEC.md')).not.toContain('forge');
});

test('with CLAUDECODE alone, a terminal is asked who is there', () => {
  const repo = Repo.create({ phases: ['a'], rules: { require_approval: true } });
  const approve = (input, env) => {
    const options = { cwd: repo.root, env: { ...repo.env, CLAUDECODE: '1', ...env }, input, encoding: 'utf8' };
    const line = `"${process.execPath}" "${CLI}" approve a`;
    const { stdout } = spawnSync(
      'script',
      process.platform === 'linux' ? ['-qc', line, '/dev/null'] : ['-q', '/dev/null', 'sh', '-c', line],
      options,
    );
    return [stdout.includes('Are you a person?'), repo.cli(['show', 'a', '--json']).json.approved_via];
  };
  expect(approve('y\n', { CLAUDE_CODE_CHILD_SESSION: '1' })).toEqual([false, 'agent']);
  expect(approve('y\n', { CLAUDECODE: '', COPILOT_CLI: '1' })).toEqual([false, 'agent']);
  expect(approve('\n')).toEqual([true, 'agent']);
  expect(approve('y\n')).toEqual([true, 'cli']);
});
