import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { expect } from 'vitest';
import { CLI } from '../support/repo.js';
import { litterIn, pictureOf } from './picture.js';
import { project } from './scenarios.js';

export const BIN = fileURLToPath(new URL('bin', import.meta.url));
const PRELOAD = new URL('faults.mjs', import.meta.url).href;

/** A repository that is ready for one operation, and can be put back to that moment again and again. */
export class Stage {
  static async set(scenario) {
    const stage = new this();
    const repo = project(scenario);
    const home = dirname(repo.root);
    // The server outlives each victim, as another agent's would.
    const agent = await repo.agent({ cwd: home, env: { PHASELINE_ROOT: repo.root } });
    Object.assign(stage, { scenario, repo, home, agent, realGit: join(repo.git('--exec-path'), 'git') });
    mkdirSync(join(home, '.cache'));
    await scenario.prepare?.(repo, agent);
    await agent.call('get_project_state');
    repo.edit('PLAN.md', 'phases:', '# typed by hand\nphases:');
    stage.save('ready');
    stage.before = await stage.picture();
    stage.restore();
    stage.effects = await stage.effectsOf(scenario.call);
    stage.after = await stage.picture();
    expect(stage.after).not.toEqual(stage.before);
    if (scenario.lands)
      expect(stage.after.outcome.phases.filter((row) => row.endsWith('completed'))).toHaveLength(scenario.lands);
    const trashed = Object.keys(stage.after.workspace.files).filter((name) => name.includes('/trash/'));
    expect(trashed.filter((name) => !name.endsWith('.env'))).toEqual([]);
    return stage;
  }

  get again() {
    return this.scenario.again ?? this.scenario.call;
  }

  /** A file that the checks write may be found committed already, but never in between. */
  get generated() {
    const { generates: name } = this.scenario;
    return (
      name && { [name]: expect.toBeOneOf([this.before, this.after].map(({ workspace }) => workspace.files[name])) }
    );
  }

  get folders() {
    return [this.repo.root, join(this.home, '.cache')];
  }

  save(name) {
    rmSync(join(this.home, name), { recursive: true, force: true });
    mkdirSync(join(this.home, name));
    execFileSync('cp', ['-a', ...this.folders, join(this.home, name)]);
  }

  restore(name = 'ready') {
    const script = 'find "$2" -mindepth 1 -delete && cp -a "$1/." "$2"';
    for (const folder of this.folders)
      execFileSync('sh', ['-c', script, 'sh', join(this.home, name, basename(folder)), folder]);
  }

  launch(args, env) {
    return spawn(process.execPath, ['--import', PRELOAD, CLI, ...args], {
      cwd: this.repo.root,
      env: { ...this.repo.env, PATH: BIN + delimiter + this.repo.env.PATH, REAL_GIT: this.realGit, ...env },
      stdio: ['pipe', 'pipe', 'inherit'],
      detached: true,
    });
  }

  /** What is no tool is struck on the command line. */
  async runCommand(words, env) {
    const child = this.launch([...words, '--json'], env);
    const [output, [, signal]] = await Promise.all([text(child.stdout), once(child, 'close')]);
    return { killed: signal === 'SIGKILL', reply: output ? JSON.parse(output) : undefined };
  }

  /** Makes one call to a real server of its own, with the faults that `env` asks for. */
  async run([name, args], env = {}) {
    if (this.scenario.isCommand) return this.runCommand(this.scenario.call, env);
    const child = this.launch(['serve'], env);
    const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
    const clientInfo = { name: 'test-agent', version: '1.0.0' };
    send({ id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } });
    const replies = [];
    createInterface(child.stdout).on('line', (line) => {
      const { id, result } = JSON.parse(line);
      if (id === 1) send({ id: 2, method: 'tools/call', params: { name, arguments: args } });
      if (id !== 2) return;
      replies.push(result.structuredContent);
      child.stdin.end();
    });
    const [, signal] = await once(child, 'close');
    return { killed: signal === 'SIGKILL', reply: replies[0], pid: child.pid };
  }

  /** Every file change and Git call of an undisturbed run. */
  async effectsOf(call) {
    const CRASH_LOG = join(this.home, 'effects.json');
    expect((await this.run(call, { CRASH_LOG })).reply.error).toBeUndefined();
    return JSON.parse(readFileSync(CRASH_LOG, 'utf8'));
  }

  strike({ at, how }, call = this.scenario.call) {
    return this.run(call, { CRASH_AT: String(at), CRASH_HOW: how });
  }

  async picture() {
    return pictureOf(this.repo, await this.agent.call('get_project_state'));
  }

  /** A mere read finds the operation wholly done or wholly undone, with every file in its place. */
  async expectAllOrNothing() {
    const found = await this.picture();
    const isDone = isDeepStrictEqual(found.outcome, this.after.outcome);
    if (!isDone) expect(found.outcome).toEqual(this.before.outcome);
    expect(found.turns).toBeLessThanOrEqual(this.after.turns);
    const stepwise = this.scenario.stepwise && isDeepStrictEqual(found.outcome, this.before.outcome);
    if (!stepwise) expect(found.workspace).toEqual((isDone ? this.after : this.before).workspace);
    else
      expect(found.workspace.files).toMatchObject({
        ...uncommittedWork(this.before.workspace.files),
        ...this.generated,
      });
  }

  /** The reply to an undisturbed call, which may be a refusal. */
  async try(call) {
    return this.scenario.isCommand ? (await this.runCommand(call)).reply : this.agent.try(...call);
  }

  repeat() {
    if (!this.scenario.isCommand) return this.agent.call(...this.again);
    expect(this.repo.cli(this.again)).toMatchObject({ status: 0 });
  }

  /** Calling again ends where an undisturbed run does. */
  async expectRepeatable() {
    await this.repeat();
    const { outcome, workspace } = await this.picture();
    expect({ outcome, workspace }).toEqual({ outcome: this.after.outcome, workspace: this.after.workspace });
    this.expectSound();
  }

  expectSound() {
    expect(this.repo.git('fsck', '--no-dangling', '--no-progress')).toBe('');
    expect(litterIn(this.repo)).toEqual([]);
  }
}

/** A merge of the base may have added to shared.txt and to a worktree's plan, and what was reset off it goes. */
export function uncommittedWork(files) {
  const expected = (name, text) => (name.endsWith('shared.txt') ? expect.stringContaining(text.slice(0, 20)) : text);
  const kept = Object.entries(files).filter(([name]) => !/(PLAN\.md|reset\.txt)$/.test(name));
  return Object.fromEntries(kept.map(([name, text]) => [name, expected(name, text)]));
}
