import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startDashboard } from '../faces/web/dashboard.js';
import { Agent, Repo, writeFile } from '../support/repo.js';

const scratch = mkdtempSync(join(tmpdir(), 'phaseline-install-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, encoding: 'utf8', stdio: 'pipe' });

/** The source as it is in the working tree, with nothing built. */
function copySource(name) {
  const copy = join(scratch, name);
  const paths = run('.', 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const path of paths.filter((each) => existsSync(each))) cpSync(path, join(copy, path));
  return copy;
}

function tarball() {
  const source = copySource('to-pack');
  symlinkSync(join(process.cwd(), 'node_modules'), join(source, 'node_modules'), 'junction');
  return join(source, JSON.parse(run(source, 'npm', 'pack', '--json', '--silent'))[0].filename);
}

function gitUrl() {
  const source = copySource('to-clone');
  run(source, 'git', 'init', '-q');
  run(source, 'git', 'add', '-A');
  const settings = ['user.name=Tester', 'user.email=tester@example.com', 'commit.gpgSign=false'];
  run(source, 'git', ...settings.flatMap((setting) => ['-c', setting]), 'commit', '-q', '-m', 'Source');
  return `git+${pathToFileURL(source)}`;
}

const PROGRAM = `import { openProject, Refusal, type ReplyOf } from 'phaseline';

const project = await openProject({ root: process.argv[2], name: 'script' });
const state: ReplyOf<'getProjectState'> = await project.getProjectState();
const workspace: string = (await project.startPhase({ phase_id: state.available[0] })).workspace;
const completion = await project.completePhase({ phase_id: 'a', summary: 'Done' });
const { status } = completion;
const either: string | undefined = completion.merge_commit;
const next: string = completion.status === 'waiting' ? completion.branch : completion.status;
const { depends_on, previous_attempts } = await project.getPhase({ phase_id: 'a' });
const typed: [readonly string[], number[]] = [depends_on, previous_attempts.map(({ attempt }) => attempt)];
// @ts-expect-error: error_log is required
const code = await project.failPhase({ phase_id: 'a' }).catch((error) => error instanceof Refusal && error.code);
// @ts-expect-error: the reply has no such field
state.nothing;
console.log(JSON.stringify({ workspace, status, code }));
`;

describe.each([
  ['a tarball', tarball],
  ['a Git URL', gitUrl],
])('installed from %s', (_name, source) => {
  const folder = join(scratch, source.name);
  const installed = join(folder, 'node_modules/phaseline');
  const bin = join(folder, 'node_modules/.bin/phaseline');

  beforeAll(() => {
    writeFile(join(folder, 'package.json'), '{ "private": true, "type": "module" }\n');
    run(folder, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', source(), '@types/node@20');
  }, 900_000);

  test('the server makes the three files from its templates, and lands a phase', async () => {
    const repo = Repo.create();
    const transport = new StdioClientTransport({ command: bin, args: ['serve'], cwd: repo.root, env: repo.env });
    const client = new Client({ name: 'test-agent', version: '1.0.0' });
    onTestFinished(() => client.close());
    await client.connect(transport);
    const agent = new Agent(client, transport);

    await agent.call('add_phases', { phases: [{ id: 'a', name: 'First' }] });
    expect((await agent.land('a')).merge_commit).toBe(repo.git('rev-parse', 'main'));
    expect(repo.git('ls-files').split('\n')).toEqual(['AGENTS.md', 'PLAN.md', 'README.md', 'SPEC.md', 'a.txt']);
  });

  test('the page is served', async () => {
    const dashboard = await startDashboard(Repo.create({ phases: ['a'] }), { command: [bin] });

    for (const path of ['/', '/main.js', '/main.css']) expect((await dashboard.send(path)).status).toBe(200);
    expect((await dashboard.read('board')).cards).toMatchObject([{ id: 'a' }]);
  });

  test('a TypeScript program compiles against the library, and runs', () => {
    const repo = Repo.create({ phases: ['a'] });
    writeFile(join(folder, 'program.ts'), PROGRAM);
    const options = ['--strict', '--module', 'nodenext', '--target', 'es2023', '--types', 'node', 'program.ts'];
    const compiled = spawnSync(join(process.cwd(), 'node_modules/.bin/tsc'), options, {
      cwd: folder,
      encoding: 'utf8',
    });
    expect(compiled.stdout).toBe('');
    expect(compiled.status).toBe(0);

    const output = execFileSync(process.execPath, ['program.js', repo.root], { cwd: folder, env: repo.env });
    expect(JSON.parse(output)).toEqual({ workspace: repo.root, status: 'completed', code: 'INVALID_ARGUMENT' });
  });

  test('it has the schemas, the licences of what it bundles, and one executable', () => {
    const read = (path) => readFileSync(join(installed, path), 'utf8');
    const scripts = readdirSync(join(installed, 'dist')).filter((name) => name.endsWith('.js'));

    expect(scripts.filter((name) => read(`dist/${name}`).startsWith('#!'))).toEqual(['cli.js']);
    expect(JSON.parse(read('schemas/plan.schema.json')).properties).toHaveProperty('phases');
    for (const name of ['@modelcontextprotocol/sdk', 'simple-git', 'js-yaml', 'zod', 'preact', '@dagrejs/dagre'])
      expect(read('dist/THIRD-PARTY-NOTICES.txt')).toContain(`\n${name} `);
  });
});

test('the lockfile works with any registry', () => {
  expect(readFileSync('package-lock.json', 'utf8')).not.toContain('"resolved"');
});
