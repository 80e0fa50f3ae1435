import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished } from 'vitest';
import { WarmServer } from './warm-server.js';

export const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

/** A folder that is removed when the test ends. */
export function tempFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'phaseline-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** Seconds, and more than any test may take: a reply must not turn into "verifying" because the machine is slow. */
const PATIENCE = 3600;

/** Nothing of the machine's Git settings or its speed, and no sign of an agent's shell. */
export function isolatedEnv(home) {
  const identity = '[user]\n\tname = Tester\n\temail = tester@example.com\n[init]\n\tdefaultBranch = main\n';
  writeFileSync(join(home, '.gitconfig'), identity);
  return {
    PATH: process.env.PATH,
    HOME: home,
    GIT_CONFIG_NOSYSTEM: '1',
    LANG: 'C.UTF-8',
    PHASELINE_TRACE: '1',
    PHASELINE_PATIENCE: String(PATIENCE),
    npm_config_update_notifier: 'false',
  };
}

/** PLAN.md for phases given as objects; a string is a phase with that id. */
export function planOf(phases, body = '') {
  const entry = (phase) => {
    const { id, name = `Phase ${id}`, ...rest } = typeof phase === 'string' ? { id: phase } : phase;
    const lines = Object.entries({ id, name, ...rest }).map(([key, value]) => `${key}: ${JSON.stringify(value)}`);
    return `  - ${lines.join('\n    ')}\n`;
  };
  return `---\nphases:\n${phases.map(entry).join('')}---\n${body}`;
}

export function specOf(rules) {
  const lines = Object.entries(rules).map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`);
  return `---\n${lines.join('')}---\n# Spec\n`;
}

/** Says what a call is waiting for, which a test that then runs out of time cannot. */
function reportStall(name, args) {
  const { stdout } = spawnSync('ps', ['-A', '-o', 'pid,ppid,stat,etime,wchan,args'], { encoding: 'utf8' });
  const processes = (stdout ?? '').split('\n').filter((line) => !line.endsWith(']'));
  console.warn(
    `${name} ${args.phase_id ?? ''} is taking long.\n${processes.map((line) => line.slice(0, 200)).join('\n')}`,
  );
}

/** An MCP client with its own server process. */
export class Agent {
  constructor(client, transport) {
    this.client = client;
    this.pid = transport.pid;
  }

  /** Kills the server and waits for its end: until then it counts as alive, and nobody clears up after it. */
  kill() {
    return new Promise((resolve) => {
      this.client.onclose = resolve;
      process.kill(this.pid, 'SIGKILL');
    });
  }

  /** The reply or the error object. */
  async try(name, args = {}, options = undefined) {
    const stall = setTimeout(reportStall, 45_000, name, args);
    const result = await this.client
      .callTool({ name, arguments: args }, undefined, { timeout: PATIENCE * 1000, ...options })
      .finally(() => clearTimeout(stall));
    expect(JSON.parse(result.content[0].text)).toEqual(result.structuredContent);
    expect(result.isError === true).toBe('error' in result.structuredContent);
    return result.structuredContent;
  }

  async call(name, args = {}, options = undefined) {
    const reply = await this.try(name, args, options);
    if (reply.error) throw new Error(`${name} was refused: ${JSON.stringify(reply)}`);
    return reply;
  }

  /** The `error` of a call that must be refused. */
  async refused(name, args = {}) {
    const reply = await this.try(name, args);
    if (!reply.error) throw new Error(`${name} was not refused: ${JSON.stringify(reply)}`);
    expect(reply.error.hint).toBeTruthy();
    return reply.error;
  }

  /** Starts a phase and writes files in its workspace. */
  async work(phase_id, files = {}, args = {}) {
    const started = await this.call('start_phase', { phase_id, ...args });
    for (const [path, text] of Object.entries(files)) writeFile(join(started.workspace, path), text);
    return started;
  }

  /** Takes a phase from start to landed. */
  async land(phase_id, files = { [`${phase_id}.txt`]: `${phase_id}\n` }) {
    await this.work(phase_id, files);
    return this.call('complete_phase', { phase_id, summary: `Did ${phase_id}` });
  }

  close() {
    return this.client.close();
  }
}

export function writeFile(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

/** A real repository in a temporary folder. */
export class Repo {
  constructor(root, env) {
    this.root = root;
    this.env = env;
  }

  /** `phases` and `rules` become PLAN.md and SPEC.md; all of it is committed. */
  static create({
    phases,
    rules,
    body,
    files = {},
    branch = 'main',
    commit = true,
    refFormat = process.env.PHASELINE_REF_FORMAT,
  } = {}) {
    const home = tempFolder();
    const repo = new Repo(join(home, 'project'), isolatedEnv(home));
    mkdirSync(repo.root);
    if (refFormat) repo.env.GIT_DEFAULT_REF_FORMAT = refFormat;
    repo.git('init', '-q', '-b', branch);
    if (refFormat) expect(repo.git('rev-parse', '--show-ref-format')).toBe(refFormat);
    repo.write('README.md', '# Project\n');
    if (phases) repo.write('PLAN.md', planOf(phases, body));
    if (rules) repo.write('SPEC.md', specOf(rules));
    for (const [path, text] of Object.entries(files)) repo.write(path, text);
    if (commit) repo.commitAll('Initial commit');
    return repo;
  }

  /** The same helpers for another checkout, such as a workspace. */
  at(folder) {
    return new Repo(this.path(folder), this.env);
  }

  clone(source = this.root) {
    const target = join(tempFolder(), 'clone');
    this.git('clone', '-q', source, target);
    return this.at(target);
  }

  path(name) {
    return resolve(this.root, name);
  }

  git(...args) {
    return execFileSync('git', args, { cwd: this.root, env: this.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  }

  commitAll(message) {
    this.git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '-m', message);
    return this.git('rev-parse', 'HEAD');
  }

  write(name, text) {
    writeFile(this.path(name), text);
  }

  read(name) {
    return readFileSync(this.path(name), 'utf8');
  }

  has(name) {
    return existsSync(this.path(name));
  }

  /** A hand edit, which must find its text. */
  edit(name, from, to) {
    const before = this.read(name);
    const after = before.replace(from, to);
    if (after === before) throw new Error(`${name} has no ${from}`);
    this.write(name, after);
  }

  branches() {
    return this.git('branch', '--format=%(refname:short)').split('\n');
  }

  /** Runs the command line as a person. With `--json`, `json` is its output parsed. */
  cli(args, { env = {}, input, cwd = this.root } = {}) {
    const options = { cwd, env: { ...this.env, ...env }, input, encoding: 'utf8', maxBuffer: 2 ** 28 };
    const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], options);
    return { status, stdout, stderr, json: args.includes('--json') && stdout ? JSON.parse(stdout) : undefined };
  }

  /**
   * Starts a server and connects to it. `setUp` may add request handlers to the client first. With `cold`, or settings
   * for Node itself, the process is a new one, started as a client would start it.
   */
  async agent({ args = [], env = {}, cwd = this.root, capabilities = {}, setUp, cold = 'NODE_OPTIONS' in env } = {}) {
    const place = { cwd, env: { ...this.env, ...env } };
    const transport = cold
      ? new StdioClientTransport({ command: process.execPath, args: [CLI, 'serve', ...args], ...place })
      : new WarmServer({ args, ...place });
    const client = new Client({ name: 'test-agent', version: '1.0.0' }, { capabilities });
    setUp?.(client);
    await client.connect(transport);
    onTestFinished(() => (cold ? client.close() : transport.release()));
    return new Agent(client, transport);
  }
}
