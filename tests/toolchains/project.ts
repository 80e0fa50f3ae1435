import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect } from 'vitest';
import { planOf, Repo } from '../support/repo.js';

/** Only the script that cuts the network off says where the programs are. */
function toolsFor({ PATH }) {
  const { PHASELINE_TOOLCHAINS_DIR: folder, PHASELINE_TOOLCHAINS_PATH: bins } = process.env;
  if (!bins) throw new Error('Run these tests with: npm run test:toolchains');
  return {
    // npm puts our own node_modules/.bin on PATH, whose tsc would stand in for a project's.
    PATH: [bins, ...PATH.split(delimiter).filter((dir) => !dir.endsWith('/node_modules/.bin'))].join(delimiter),
    // Go compiles its standard library once for each cache.
    GOCACHE: join(folder, 'go-cache'),
    GOTOOLCHAIN: 'local',
    GOPROXY: 'off',
    CARGO_NET_OFFLINE: 'true',
    PIP_NO_INDEX: '1',
    PIP_DISABLE_PIP_VERSION_CHECK: '1',
    npm_config_offline: 'true',
    npm_config_audit: 'false',
    DOTNET_ROOT: join(folder, 'conda', 'lib', 'dotnet'),
    DOTNET_CLI_TELEMETRY_OPTOUT: '1',
    DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE: '1',
    DOTNET_GENERATE_ASPNET_CERTIFICATE: 'false',
    DOTNET_NOLOGO: '1',
    // No build server may outlive a test.
    MSBUILDDISABLENODEREUSE: '1',
    UseSharedCompilation: 'false',
  };
}

/** Runs a command as a person would in that checkout. It must pass. */
export function sh(repo, command, env = {}) {
  const options = { shell: true, cwd: repo.root, env: { ...repo.env, ...env }, encoding: 'utf8' };
  const { status, stdout, stderr } = spawnSync(command, options);
  expect(status, `${command}\n${stdout}${stderr}`).toBe(0);
  return stdout.trim();
}

/**
 * A project after `init`, with the phases `a` to `c`. `install` is what its owner ran in it before, and `rules` are
 * lines that they added to SPEC.md afterwards.
 */
export function initialised({ files, install }, { parallel = false, rules } = {}) {
  const repo = Repo.create({ files, commit: false });
  Object.assign(repo.env, toolsFor(repo.env));
  if (install) sh(repo, install);
  repo.write('PLAN.md', planOf(['a', 'b', 'c'].map((id) => ({ id, parallel }))));
  repo.commitAll('Initial commit');
  const { status, stdout, stderr } = repo.cli(['init']);
  expect(status, stdout + stderr).toBe(0);
  if (rules) repo.edit('SPEC.md', /^---\n/, `---\n${rules}\n`);
  repo.commitAll('Use phaseline');
  return repo;
}

/** A phase under way. A change maps paths to a text, to a pair of old and new text, or to null for a deletion. */
export class Phase {
  static async start(repo, agent, id, change = {}) {
    const { workspace } = await agent.call('start_phase', { phase_id: id });
    return Object.assign(new Phase(), { repo, agent, id, workspace: repo.at(workspace) }).change(change);
  }

  change(change) {
    for (const [path, to] of Object.entries(change)) {
      if (to === null) this.workspace.git('rm', '-q', path);
      else if (Array.isArray(to)) this.workspace.edit(path, ...to);
      else this.workspace.write(path, to);
    }
    return this;
  }

  /** For a change that is all pairs. */
  undo(change) {
    return this.change(Object.fromEntries(Object.entries(change).map(([path, [from, to]]) => [path, [to, from]])));
  }

  async lands() {
    const reply = await this.agent.call('complete_phase', { phase_id: this.id, summary: 'Done' });
    expect(this.repo.git('log', '--format=%B', 'main')).toMatch(new RegExp(`^Phaseline-Phase: ${this.id}$`, 'm'));
    expect(reply).toMatchObject({ status: 'completed' });
    return reply;
  }

  /** `output` shows that the checks failed for the reason that the test means. */
  async isRefused(output) {
    const code = () => this.repo.git('ls-tree', 'main').replace(/^.*\t(?:PLAN|AGENTS)\.md\n?/gm, '');
    const before = code();
    const error = await this.agent.refused('complete_phase', { phase_id: this.id, summary: 'Done' });
    expect(error.code, error.message).toBe('VERIFY_FAILED');
    expect(error.message).toMatch(output);
    expect(error.message).not.toMatch(/base fails/);
    expect(code()).toBe(before);
  }
}

/** The checkout that the project keeps for its checks. */
export function cleanCheckoutOf(repo) {
  return repo.at(/^worktree (.*\/phaseline\/checks\/.*)/m.exec(repo.git('worktree', 'list', '--porcelain'))[1]);
}

/** The second phase of a project whose first has landed, and so has left a build in the clean checkout. */
export async function afterFirstBuild(sample, files = {}) {
  const repo = initialised({ ...sample, files: { ...sample.files, ...files } });
  const agent = await repo.agent();
  await (await Phase.start(repo, agent, 'a', { 'notes.txt': 'Built.\n' })).lands();
  return Phase.start(repo, agent, 'b');
}

/** Lands the phase. Says of each build product, named by the pattern's group, whether the checks wrote it again. */
export async function rebuiltBy(phase, pattern) {
  const clean = cleanCheckoutOf(phase.repo);
  const products = readdirSync(clean.root, { recursive: true }).filter((path) => pattern.test(path));
  const timeOf = (path) => statSync(clean.path(path)).mtimeMs;
  const before = products.map(timeOf);
  await phase.lands();
  return Object.fromEntries(products.map((path, at) => [pattern.exec(path)[1], timeOf(path) !== before[at]]));
}

/** Has one kept build meet a sample's break, its undoing and the break again, with no pause between them. */
export async function breakMendAndBreak(sample) {
  const [[broken, output]] = sample.breaks;
  const phase = await afterFirstBuild(sample);
  await phase.change(broken).isRefused(output);
  // New work, so that the first phase's pass is not remembered for it.
  await phase.undo(broken).change({ 'notes.txt': 'Mended.\n' }).lands();
  await (await Phase.start(phase.repo, phase.agent, 'c', broken)).isRefused(output);
}
