import { renameSync } from 'node:fs';
import { expect } from 'vitest';
import { auditOf, litterIn } from '../crash/picture.js';
import { createTeam } from '../features/team/team.js';
import { until } from '../support/watch.js';
import { MAX_ATTEMPTS } from './model.js';
import { CloneModel, RemoteModel } from './team-model.js';
import { VERIFY, World } from './world.js';

const IDS = Array.from({ length: 12 }, (_, n) => `p${n}`);
const asTyped = (plan) => plan.replace(/^ {4}(status|attempts): .*\n/gm, '');
const withoutNames = (plan) => asTyped(plan).replace(/'Phase {2}\w+'/g, '');
const namesIn = (world, commit) => world.codeOf(commit).map((line) => line.split('\t')[1]);

/** One clone beside its model. */
class Member extends World {
  /** What the person here last called the phases that only they rename. */
  names = {};

  /** A refused call may have caught up with the remote, so the base can move either way. */
  async call(tool, args, due) {
    const reply = await this.agent.try(tool, args);
    if (due.length === 0) expect(reply.error).toBeUndefined();
    else expect(due, JSON.stringify(reply)).toContain(reply.error?.code);
    return reply;
  }

  expectTruthIn(repo, state, model = this.model) {
    for (const phase of model.phases) {
      const { status, locked = false } = state.phases.find(({ id }) => id === phase.id);
      const isRunning = phase.status !== 'completed' && ((phase.work && !phase.lost) || model.runsElsewhere(phase));
      expect(locked, `${phase.id} is locked`).toBe(model.isLocked(phase));
      // A phase that another clone has or had may be shown as last heard of, until its ending has been taken in.
      const { claims, entries } = model.remote;
      const isBehind =
        claims[phase.id] || entries.some((entry) => entry.id === phase.id && !model.entries.includes(entry));
      const due = [isRunning ? 'in_progress' : phase.status];
      if (isBehind && phase.status !== 'completed') due.push('in_progress');
      expect(due, `the status of ${phase.id}`).toContain(status);
    }
    const entries = auditOf(repo).flatMap((record) => /^\S+ (completed|failed)(?= \d)/.exec(record)?.[0] ?? []);
    expect(entries.sort()).toEqual(model.entries.map(({ id, outcome }) => `${id} ${outcome}`).sort());
  }

  async expectPromisesKept() {
    const { repo, model } = this;
    this.expectTruthIn(repo, await this.agent.call('get_project_state'));
    this.expectNothingLost();
    expect(namesIn(this, 'main').sort()).toEqual(Object.keys(model.base).sort());
    expect(withoutNames(repo.read('PLAN.md'))).toBe(withoutNames(this.typed));
    for (const name of Object.values(this.names)) expect(repo.read('PLAN.md')).toContain(name);
    expect(repo.branches().sort()).toEqual([...model.running.map(({ id }) => `feature/${id}`), 'main'].sort());
    // While the remote is away, that read begins a fetch in the background, whose files are no litter until it ends.
    await until(() => !repo.has('.git/phaseline/locks/remote.glance'));
    expect(litterIn(repo)).toEqual([]);
  }
}

/** Two clones and their bare remote, beside their models. Its own `repo` and `model` are the remote's. */
export class TeamWorld extends World {
  model = new RemoteModel();

  static async create(seed) {
    const world = Object.assign(new TeamWorld(), { seed });
    const parallel = IDS.map(() => world.roll(3) > 0);
    const entry = (id, n) =>
      `  - id: ${id}\n    name: 'Phase  ${id}'   # odd  spacing\n    file_scope: [ ${id}/** ]\n    parallel: ${parallel[n] ? 'yes' : 'no'}\n`;
    const typed = `---\n# Phases, as typed\nphases:\n${IDS.map(entry).join('')}---\n\nProse  \n`;
    const base = { 'README.md': '# Project\n', '.gitignore': '*.local\n' };
    const rules = { verify: VERIFY, max_attempts: MAX_ATTEMPTS };
    const { origin, clones } = createTeam(2, { rules, files: { ...base, 'PLAN.md': typed } });
    const planned = (model) => {
      for (const [n, id] of IDS.entries()) model.add(id, parallel[n]);
      return Object.assign(model, { base: { ...base } });
    };
    const member = async (repo) =>
      Object.assign(new Member(), {
        repo,
        typed,
        agent: await repo.agent(),
        model: planned(new CloneModel(world.model)),
        commits: [repo.git('rev-parse', 'main')],
      });
    planned(world.model);
    return Object.assign(world, { repo: origin, typed, members: await Promise.all(clones.map(member)) });
  }

  /** The remote's folder goes away, as a network drive does, or comes back. */
  toggleRemote() {
    const { root } = this.repo;
    this.model.away = !this.model.away;
    this.repo = this.repo.at(this.model.away ? `${root}.away` : root.replace(/\.away$/, ''));
    renameSync(root, this.repo.root);
  }

  /** The remote has verified work only, and a claim for each attempt that is on, with the work that was published. */
  expectRemoteTrue() {
    const { repo, model } = this;
    expect(namesIn(this, 'main').sort()).toEqual(Object.keys(model.base).sort());
    const refs = repo.git('for-each-ref', '--format=%(refname)').split('\n');
    const under = (prefix) => refs.filter((ref) => ref.startsWith(prefix)).map((ref) => ref.slice(prefix.length));
    expect(under('refs/phaseline/claims/')).toEqual(Object.keys(model.claims).sort());
    expect(Object.keys(model.claims)).toEqual(expect.arrayContaining(under('refs/heads/feature/')));
    for (const [id, { work = {} }] of Object.entries(model.claims))
      this.expectHolds(`refs/phaseline/claims/${id}`, work);
  }

  /** Once everyone has synced, a fresh clone knows all that they do. */
  async expectAgreement() {
    const [first, second] = this.members;
    if (this.model.away) this.toggleRemote();
    for (const member of [first, second, first]) {
      member.model.sync();
      expect(member.repo.cli(['sync'])).toMatchObject({ status: 0 });
    }
    this.expectRemoteTrue();
    const fresh = this.repo.clone();
    const newcomer = Object.assign(new CloneModel(this.model), {
      phases: this.model.phases,
      entries: this.model.entries,
    });
    first.expectTruthIn(fresh, fresh.cli(['status', '--json']).json, newcomer);
    expect(fresh.cli(['audit', 'verify'])).toMatchObject({ status: 0 });
    for (const member of this.members) {
      await member.expectPromisesKept();
      expect(member.repo.git('rev-parse', 'main')).toBe(fresh.git('rev-parse', 'main'));
      expect(asTyped(member.repo.read('PLAN.md'))).toBe(asTyped(fresh.read('PLAN.md')));
    }
  }
}
