// @module-tag slow
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { describe, expect, test } from 'vitest';
import { CLI, isolatedEnv, Repo, tempFolder, writeFile } from '../../support/repo.js';

const FILES = ['SPEC.md', 'PLAN.md', 'AGENTS.md'];
const NODE_PROJECT = { 'package.json': '{"scripts":{"test":"vitest run"}}', 'package-lock.json': '{}' };
const entryIn = (repo) => JSON.parse(repo.read('.mcp.json')).mcpServers.phaseline;

/** A copy of the built package, as an installer would leave it. */
function installAt(home) {
  for (const part of ['dist', 'templates', 'package.json'])
    cpSync(join(dirname(CLI), '..', part), join(home, part), { recursive: true });
  symlinkSync(join(dirname(CLI), '../node_modules'), join(home, 'node_modules'));
  return (repo) => {
    const args = [join(home, 'dist/cli.js'), 'init', '--client', 'claude'];
    expect(spawnSync(process.execPath, args, { cwd: repo.root, env: repo.env }).status).toBe(0);
  };
}

async function stateThrough(repo, env = {}) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(new StdioClientTransport({ ...entryIn(repo), cwd: repo.root, env: { ...repo.env, ...env } }));
  const { structuredContent } = await client.callTool({ name: 'get_project_state', arguments: {} });
  await client.close();
  return structuredContent;
}

describe('init', () => {
  test("makes valid files with the project's own commands, and changes nothing the second time", () => {
    const repo = Repo.create({ files: NODE_PROJECT });
    const { json } = repo.cli(['init', '--json']);
    expect(json).toMatchObject({ verify: ['npm test'], setup: ['npm ci'], shared_files: ['package-lock.json'] });
    expect(json.notes.join()).toContain("'.phaseline/**'");
    expect(repo.cli(['validate', '--json']).json).toEqual({ valid: true, phases: 0, files: expect.any(Array) });
    const first = FILES.map((name) => repo.read(name));
    expect(first[0].match(/^---$/gm)).toHaveLength(2);
    expect(repo.cli(['init', '--json']).json.files.map(({ action }) => action)).toEqual(['kept', 'kept', 'kept']);
    expect(FILES.map((name) => repo.read(name))).toEqual(first);
  });

  test('keeps every byte of files that are there, and offers to import a prose plan', () => {
    const own = {
      'SPEC.md': '# Shop\r\n\r\nSell.\r\n',
      'PLAN.md': '# Plan\n- [ ] One\n',
      'AGENTS.md': '\ufeff# Rules\r\nUse tabs.',
    };
    const repo = Repo.create({ files: { ...NODE_PROJECT, ...own } });
    expect(repo.cli(['init']).stdout).toContain('phaseline import PLAN.md --dry-run');
    const first = FILES.map((name) => repo.read(name));
    const [spec, plan, agents] = first;
    expect(spec).toMatch(/^---\r\nverify:/);
    expect(spec.endsWith(own['SPEC.md'])).toBe(true);
    expect(plan).toBe(own['PLAN.md']);
    expect(agents.startsWith(`${own['AGENTS.md']}\r\n\r\n## Working with phaseline\r\n`)).toBe(true);
    repo.cli(['init']);
    expect(FILES.map((name) => repo.read(name))).toEqual(first);
  });

  test('leaves rules that someone wrote alone, and fills empty files', () => {
    const repo = Repo.create({
      rules: { max_attempts: 2 },
      files: { ...NODE_PROJECT, 'PLAN.md': '', 'AGENTS.md': '' },
    });
    const spec = repo.read('SPEC.md');
    expect(repo.cli(['init']).stdout).toContain('verify: [npm test]');
    expect(repo.read('SPEC.md')).toBe(spec);
    expect(repo.read('PLAN.md')).toContain('phases: []');
    expect(repo.read('AGENTS.md')).toContain('start_phase');
  });

  test('the commit that it suggests lets the first phase start', async () => {
    const repo = Repo.create({ phases: ['a'] });
    const { next, notes } = repo.cli(['init', '--client', 'claude,codex', '--json']).json;
    expect(notes.join()).toContain('trusted');
    const line = /git add .*/.exec(next.join('\n'))[0];
    expect(spawnSync(line, { shell: true, cwd: repo.root, env: repo.env }).status).toBe(0);
    expect((await stateThrough(repo)).available).toEqual(['a']);
    expect(repo.cli(['start']).status).toBe(0);
  });

  test('says when it lands at the top level, and takes --root for a package', () => {
    const repo = Repo.create({ files: { 'packages/api/go.mod': 'module api\n' } });
    const api = repo.at('packages/api');
    expect(api.cli(['init']).stdout).toContain('phaseline init --root .');
    expect(repo.has('PLAN.md')).toBe(true);
    expect(api.has('PLAN.md')).toBe(false);
    expect(api.cli(['init', '--root', '.', '--json']).json).toMatchObject({
      root: api.root,
      verify: ['go test ./...'],
    });
  });

  test('writes nothing outside a repository, for an unknown client or over a broken configuration', () => {
    const bare = new Repo(tempFolder(), isolatedEnv(tempFolder()));
    expect(bare.cli(['init', '--json']).json.error.code).toBe('NOT_A_REPO');
    const repo = Repo.create({ files: { '.mcp.json': '{"mcpServers": ' } });
    expect(repo.cli(['init', '--client', 'cursr']).stderr).toContain('Did you mean "cursor"?');
    expect(repo.cli(['init', '--client', 'claude']).status).toBe(1);
    expect(bare.has('PLAN.md')).toBe(false);
    expect(repo.git('status', '--porcelain')).toBe('');
  });
});

describe("the client's entry", () => {
  test('is the bare command for a global install, and keeps flags given to the server', async () => {
    const repo = Repo.create({
      files: { '.mcp.json': '{"mcpServers":{"phaseline":{"command":"old","args":["serve","--tools","core"]}}}' },
    });
    const bin = tempFolder();
    symlinkSync(CLI, join(bin, 'phaseline'));
    const env = { PATH: bin + delimiter + process.env.PATH };
    repo.cli(['init', '--client', 'claude'], { env });
    expect(entryIn(repo)).toEqual({ command: 'phaseline', args: ['serve', '--tools', 'core'] });
    expect((await stateThrough(repo, env)).counts.total).toBe(0);
  });

  test("is a relative path for the project's own node_modules", async () => {
    const repo = Repo.create();
    installAt(repo.path('node_modules/phaseline'))(repo);
    expect(entryIn(repo)).toEqual({ command: 'node', args: ['node_modules/phaseline/dist/cli.js', 'serve'] });
    expect((await stateThrough(repo)).counts.total).toBe(0);
  });

  test("names npx's Git source, and never the registry", () => {
    const [repo, cache] = [Repo.create(), join(tempFolder(), '_npx', 'abc')];
    mkdirSync(cache, { recursive: true });
    const init = installAt(join(cache, 'node_modules/phaseline'));
    writeFile(join(cache, 'package.json'), '{"dependencies":{"phaseline":"git+file:///src/phaseline"}}');
    init(repo);
    expect(entryIn(repo).args).toEqual(['--yes', '--package=git+file:///src/phaseline', 'phaseline', 'serve']);
    writeFile(join(cache, 'package.json'), '{"dependencies":{"phaseline":"^0.1.0"}}');
    init(repo);
    expect(entryIn(repo).args).toEqual([join(cache, 'node_modules/phaseline/dist/cli.js'), 'serve']);
  });
});
