import { expect } from 'vitest';
import { auditOf, litterIn } from '../crash/picture.js';
import { Repo } from '../support/repo.js';
import { Dice } from './dice.js';
import { MAX_ATTEMPTS, Model } from './model.js';

const CONTROL = /(PLAN|SPEC|AGENTS)\.md$|\.phaseline\//;
/** Notes each commit that it passes on. */
export const VERIFY = 'test ! -e "$PHASELINE_PHASE/BAD" && git rev-parse HEAD > "$HOME/verified"';
/** The same for a batch, with a generator. A pass may be remembered, so the earlier ones are kept. */
export const VERIFY_ALL =
  'for f in */made; do [ ! -e $f ] || echo made > $f; done; ! ls */BAD && git rev-parse HEAD >> "$HOME/verified"';

/** The real project beside its model. */
export class World extends Dice {
  model = new Model();
  /** PLAN.md as the person typed it. */
  typed = '---\n# Phases, as typed\nphases:\n---\n\nProse  \n';
  /** The text on disk while the plan is broken. */
  broken = undefined;
  workspaces = {};
  base = 'main';
  /** The person's own commits, and how many of the base's line are accounted for otherwise. */
  commits = [];
  uncounted = 1;
  /** The refs that keep squashed phases' commits. */
  squashed = [];
  count = 0;

  static async create(seed, moreRules = {}) {
    const world = new World(seed);
    const rules = { verify: VERIFY, max_attempts: MAX_ATTEMPTS, ...moreRules };
    world.repo = Repo.create({ rules, files: { 'PLAN.md': world.typed, '.gitignore': '*.local\n' } });
    world.model.base = { 'README.md': '# Project\n', '.gitignore': '*.local\n' };
    for (let n = 0; n < 4; n++) world.addPhase();
    world.commits.push(world.repo.commitAll('Plan'));
    world.agent = await world.repo.agent();
    await world.expectPromisesKept();
    return world;
  }

  fresh(prefix) {
    return `${prefix}${++this.count}`;
  }

  type(from, to) {
    this.repo.edit('PLAN.md', from, to);
    this.typed = this.typed.replace(from, to);
  }

  addPhase() {
    const [id, parallel] = [this.fresh('p'), this.roll(3) > 0];
    const needs = this.roll(4) === 0 ? this.pick(this.model.phases) : undefined;
    const keys = [
      `name: 'Phase  ${id}'   # odd  spacing`,
      `file_scope: [ ${id}/** ]`,
      `parallel: ${parallel ? 'yes' : 'no'}`,
    ];
    if (needs) keys.push(`dependsOn: ${needs.id}`);
    this.type('\n---\n', `\n  - ${[`id: ${id}`, ...keys].join('\n    ')}\n---\n`);
    this.model.add(id, parallel, needs);
  }

  /** Calls a tool, which must be refused with one of the `due` codes, or succeed if there is none. */
  async call(tool, args, due) {
    const before = this.repo.git('rev-parse', this.base);
    const reply = await this.agent.try(tool, args);
    if (due.length === 0) expect(reply.error).toBeUndefined();
    else {
      expect(due).toContain(reply.error?.code);
      expect(this.repo.git('rev-parse', this.base)).toBe(before);
    }
    if (this.broken && this.repo.read('PLAN.md') !== this.broken) {
      const kept = reply.warnings.join().match(/\.phaseline\/broken\/\S+PLAN\.md/)[0];
      expect(this.repo.read(kept)).toBe(this.broken);
      this.broken = undefined;
    }
    return reply;
  }

  codeOf(commit) {
    const lines = this.repo.git('ls-tree', '-r', commit).split('\n');
    return lines.filter((line) => !CONTROL.test(line));
  }

  expectBaseChecked() {
    const base = this.codeOf(this.base).join();
    const passes = this.repo.read('../verified').trim().split('\n');
    expect(passes.findLast((commit) => this.codeOf(commit).join() === base)).toBeDefined();
  }

  expectHolds(commit, files) {
    for (const [path, text] of Object.entries(files))
      expect(`${this.repo.git('show', `${commit}:${path}`)}\n`).toBe(text);
  }

  expectNothingLost() {
    const { repo, model } = this;
    const { staged, untracked, ignored } = model.person;
    // A phase that was parked comes back on the base that it started from.
    const base = model.rootIsTaken ? {} : model.base;
    for (const [path, text] of Object.entries({ ...base, ...staged, ...untracked, ...ignored }))
      expect(repo.read(path)).toBe(text);
    for (const { id, work } of model.running)
      for (const [path, text] of Object.entries(work)) expect(this.workspaces[id].read(path)).toBe(text);
    expect(repo.git('rev-list', ...this.commits, `^${this.base}`)).toBe('');
    const saved = repo.git('for-each-ref', '--format=%(refname)', 'refs/phaseline/attempts');
    expect(saved.split('\n').filter(Boolean).sort()).toEqual([...Object.keys(model.saved), ...this.squashed].sort());
    if (model.rootIsTaken) return;
    const status = repo.git('--no-optional-locks', 'status', '--porcelain', '-uall').split('\n');
    const expected = [
      ...Object.keys(staged).map((path) => `A  ${path}`),
      ...Object.keys(untracked).map((path) => `?? ${path}`),
    ];
    expect(status.filter((line) => line && !CONTROL.test(line)).sort()).toEqual(expected.sort());
  }

  /** `repo` may be a fresh clone, which has only the files to go by. */
  expectTruthIn(repo, state) {
    const row = ({ id, status }, locked) => `${id} ${status}${locked ? ' locked' : ''}`;
    const expected = this.model.phases.map((phase) => row(phase, this.model.isLocked(phase)));
    expect(state.phases.map((phase) => row(phase, phase.locked)).sort()).toEqual(expected.sort());
    const entries = auditOf(repo).flatMap((record) => /^\S+ (completed|failed)(?= \d)/.exec(record)?.[0] ?? []);
    expect(entries).toEqual(this.model.entries);
  }

  async expectPromisesKept() {
    const { repo, model } = this;
    this.expectTruthIn(repo, await this.agent.call('get_project_state'));
    this.expectNothingLost();
    const onBase = this.codeOf(this.base).map((line) => line.split('\t')[1]);
    expect(onBase.sort()).toEqual(Object.keys(model.base).sort());
    expect(repo.read('PLAN.md').replace(/^ {4}(status|attempts): .*\n/gm, '')).toBe(
      (this.broken ?? this.typed).replace(/^ {4}(status|attempts): .*\n/gm, ''),
    );
    const firstParents = Number(repo.git('rev-list', '--first-parent', '--count', this.base));
    expect(firstParents).toBe(this.uncounted + this.commits.length + model.entries.length);
    const branches = model.phases.filter(({ work }) => work).map(({ id }) => `feature/${id}`);
    expect(repo.branches().sort()).toEqual([...branches, this.base].sort());
    expect(litterIn(repo)).toEqual([]);
  }
}
