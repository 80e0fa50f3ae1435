// @module-tag slow
import { expect, test } from 'vitest';
import { createTeam, mergePullRequest, protectMain, refsOf, sync } from '../features/team/team.js';
import { World } from './world.js';

const STEPS = 24;
const runs = Math.ceil(Number(process.env.PHASELINE_MODEL_STEPS ?? 240) / 240);
const firstSeed = Number(process.env.PHASELINE_MODEL_SEED ?? 1);

/**
 * Two clones and a protected base. Each clone adds and describes phases of its own. What a clone `knows` is a list of
 * facts; an open pull request carries those of its authors, and the base gets them when it is merged.
 */
class PullRequestWorld extends World {
  open = new Map();
  onBase = new Set();

  static async create(seed) {
    const { origin, clones } = createTeam(2, { phases: ['first'], rules: { land: 'push', max_attempts: 99 } });
    protectMain(origin);
    const member = async (repo) => ({ repo, agent: await repo.agent(), knows: new Set(), free: [] });
    return Object.assign(new PullRequestWorld(), { seed, origin, members: await Promise.all(clones.map(member)) });
  }

  async addedPhase({ agent, knows, free }) {
    if (free.length > 0 && this.roll(2) > 0) return free.pop();
    const id = this.fresh('p');
    await agent.call('add_phases', { phases: [{ id, name: 'Added', parallel: this.roll(2) > 0 }] });
    knows.add(`has ${id}`);
    return id;
  }

  async publish(member, id, args = {}) {
    await member.agent.work(id, { [`${id}/${this.fresh('file')}`]: 'work\n' }, args);
    const summary = this.fresh('Summary ');
    const { status, warnings } = await member.agent.call('complete_phase', { phase_id: id, summary });
    expect(status).toBe('waiting');
    expect(warnings).toBeUndefined();
    this.open.set(id, { member, facts: [...member.knows, `completed ${id} ${summary}`] });
  }

  async fail(member, id, args = {}) {
    await member.agent.work(id, { [`${id}/bad`]: 'bad\n' }, args);
    const error_log = this.fresh('Error ');
    await member.agent.call('fail_phase', { phase_id: id, error_log });
    member.knows.add(`failed ${id} ${error_log}`);
    member.free.push(id);
    this.open.delete(id);
  }

  merge(id) {
    mergePullRequest(this.origin, `feature/${id}`, this.pick(['--no-ff', '--squash', '--rebase']));
    for (const fact of this.open.get(id).facts) this.onBase.add(fact);
    this.open.delete(id);
    this.expectKnows(this.origin.clone(), this.onBase);
  }

  expectKnows(repo, facts) {
    const { phases } = repo.cli(['status', '--json']).json;
    const { records } = JSON.parse(repo.cli(['audit', '--json']).stdout);
    const entries = records.filter(({ outcome }) => outcome);
    const found = [
      ...phases.flatMap(({ id }) => (id === 'first' ? [] : `has ${id}`)),
      ...entries.map(({ outcome, phase, summary, error }) => `${outcome} ${phase} ${summary ?? error}`),
    ];
    expect(found.sort()).toEqual([...facts].sort());
    for (const { id, status } of phases)
      expect(status === 'completed', id).toBe(found.some((fact) => fact.startsWith(`completed ${id} `)));
    expect(repo.cli(['audit', 'verify', '--json']).json.error).toBeUndefined();
  }

  sync({ repo, knows }) {
    sync(repo);
    expect(repo.git('rev-parse', 'main')).toBe(this.origin.git('rev-parse', 'main'));
    expect(refsOf(this.origin).filter((ref) => ref.startsWith('refs/heads/phaseline/'))).toEqual([]);
    this.expectKnows(repo, new Set([...knows, ...this.onBase]));
  }

  /** The moves that are possible now, the likelier ones several times. */
  moves() {
    const member = this.pick(this.members);
    const publish = ['publish', async () => this.publish(member, await this.addedPhase(member))];
    const always = [
      publish,
      publish,
      ['fail', async () => this.fail(member, await this.addedPhase(member))],
      ['sync', () => this.sync(member)],
    ];
    const id = this.pick([...this.open.keys()]);
    if (!id) return always;
    const author = this.open.get(id).member;
    const merge = [`merge ${id}`, () => this.merge(id)];
    const repair = [`repair ${id}`, () => this.publish(author, id, { resume: true })];
    return [...always, merge, merge, repair, [`close ${id}`, () => this.fail(author, id, { resume: true })]];
  }
}

test.skipIf(process.platform === 'win32').each(Array.from({ length: runs }, (_, run) => firstSeed + run))(
  `pull requests never conflict, and bring the base what their authors knew, over ${STEPS} random steps (seed %i)`,
  { timeout: 600_000 },
  async (seed) => {
    const world = await PullRequestWorld.create(Math.imul(seed, 0x9e3779b1));
    const story = [];
    try {
      while (story.length < STEPS) {
        const [name, move] = world.pick(world.moves());
        story.push(name);
        await move();
      }
      for (const id of [...world.open.keys()]) world.merge(id);
      for (const member of world.members) world.sync(member);
    } catch (error) {
      error.message += `\nAfter: ${story.join(', ')}`;
      throw error;
    }
  },
);
