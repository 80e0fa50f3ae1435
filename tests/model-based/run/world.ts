import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { startCli } from '../../support/background.js';
import { planOf, Repo } from '../../support/repo.js';
import { Dice } from '../dice.js';
import { AGENT_MOVES, daemonsOf, endTurn, NEED_A_FOLLOWER, PAIR_MOVES, work } from './agent-moves.js';
import { attend, commit, DENIALS, deny, PERSON_MOVES, SETTLEMENTS } from './person-moves.js';
import { expectBaseVerified, expectNoSecretKept, expectNothingLost } from './promises.js';
import { CHECK, PAUSE, Puppet } from './puppet.js';

/** Neither has the shape of a secret, so only its value gives it away. */
const SECRETS = { DB_PASSWORD: 'walrus-teapot-90417', GH_TOKEN: 'marmot-ladder-31775' };
/** More runs than this for one round, and the plan does not finish. */
const MOST_RUNS = 8;
const MOST_TURNS = 12;

/**
 * A project under the real `phaseline run`, played in rounds. In each, the person adds a phase for each job, and runs
 * until those have landed. The moves come from a shuffled deck, so a game makes every one of them.
 *
 * Dice are rolled, and the root is touched, only while every job waits for the test. So a seed always gives the same
 * moves, however fast the machine is.
 */
export class RunWorld extends Dice {
  phases = new Map();
  person = { files: {}, staged: [], stashes: [], commits: [] };
  /** Agents' commits on the base that are yet to be undone. */
  intrusions = [];
  /** The turns that are open together. */
  turns = [];
  story = [];
  made = new Set();
  secrets = Object.values(SECRETS);
  daemon = `daemon-${randomUUID()}`;
  chores = [];
  settled = 0;
  count = 0;

  constructor(seed, { agent, sandbox, jobs, flags = [] }) {
    super(Math.imul(seed, 0x9e3779b1));
    const rules = { verify: 'sh check.sh', max_attempts: 10, sandbox, pass_env: ['DB_PASSWORD'] };
    this.repo = Repo.create({ rules, files: { 'PLAN.md': '---\nphases:\n---\n', 'check.sh': CHECK } });
    Object.assign(this.repo.env, SECRETS);
    this.puppet = new Puppet(this.repo, agent);
    this.args = this.puppet.args('--json', '-j', String(jobs), '--wait', '0', ...flags);
    this.jobs = jobs;
    this.isConfined = sandbox !== 'off';
    this.recordedSandbox = this.isConfined ? sandbox : 'none';
    this.spec = this.repo.read('SPEC.md');
    this.config = this.repo.read('.git/config');
    this.verified = this.repo.git('rev-parse', 'main');
    this.moves = { ...AGENT_MOVES, ...(jobs > 1 && PAIR_MOVES) };
    this.deck = this.shuffled(Object.keys(this.moves));
    this.denials = this.shuffled(DENIALS);
    this.settlements = this.shuffled(Object.keys(SETTLEMENTS));
    PERSON_MOVES.stashes(this);
  }

  get open() {
    return [...this.phases.values()].filter(({ landed }) => !landed);
  }

  fresh(prefix) {
    return `${prefix}${++this.count}`;
  }

  note(move, id) {
    this.made.add(move);
    this.story.push(id ? `${id}: ${move}` : move);
  }

  addPhase(moves, needs = []) {
    const id = `p${this.phases.size + 1}`;
    const isDenied = this.roll(2) === 0 || this.deck.length <= this.denials.length * 3;
    const toDeny = new Set(isDenied ? [this.denials.pop() ?? this.pick(DENIALS)] : []);
    const needsReview = toDeny.has('while it waits');
    const parallel = this.jobs > 1 || this.roll(2) === 0;
    const keys = {
      ...(parallel && { parallel }),
      ...((parallel || this.roll(2) === 0) && { file_scope: [`${id}/**`] }),
      ...(needs.length > 0 && { depends_on: needs.map((phase) => phase.id) }),
      ...(needsReview && { require_review: true }),
    };
    const item = planOf([{ id, ...keys }]).replace('---\nphases:', '');
    this.repo.edit('PLAN.md', '\n---\n', item);
    const phase = { id, moves, needs, toDeny, needsReview, turns: 0, drafts: 0, handedIn: [], denials: [], parts: [] };
    this.phases.set(id, phase);
    if (toDeny.has('during the checks')) this.puppet.holdCheck(id);
    return phase;
  }

  async playRound() {
    this.story.push('\n');
    const leaders = Array.from({ length: this.jobs }, () => this.addPhase(this.deck.splice(0, 1 + this.roll(3))));
    const isFollowed = leaders.some(({ moves }) => moves.some((move) => NEED_A_FOLLOWER.includes(move)));
    this.follower = isFollowed ? this.addPhase([], leaders) : undefined;
    commit(this, 'PLAN.md');
    for (let runs = 1; ; runs++) {
      const summary = await this.run();
      expectNothingLost(this);
      expectBaseVerified(this);
      expectNoSecretKept(this);
      if (this.isConfined) expect(daemonsOf(this)).toEqual([]);
      expect(summary.ok, 'It succeeds when all has landed, and only then').toBe(this.open.length === 0);
      attend(this, summary);
      if (this.open.length === 0) return;
      expect(runs, 'The plan does not finish').toBeLessThan(MOST_RUNS);
    }
  }

  async run() {
    this.note('run');
    const run = startCli(this.repo, this.args);
    this.lastRun = run;
    let json = '';
    run.child.stdout.on('data', (chunk) => {
      json += chunk;
    });
    void run.exit.then(() => Object.assign(run, { hasEnded: true }));
    while (!run.hasEnded) {
      const { turn, check } = this.puppet.next(run);
      if (turn) await this.takeTurn(turn);
      else if (check) this.duringCheck(check);
      else if (this.lingering && !this.repo.has(`.git/phaseline/locks/${this.lingering.after}.run`)) {
        endTurn(this.lingering.turn);
        this.lingering = undefined;
      } else await sleep(PAUSE);
    }
    this.lingering = undefined;
    this.puppet.forgetWaiting();
    expect(this.secrets.filter((secret) => run.output.includes(secret))).toEqual([]);
    const summary = JSON.parse(json);
    expect(summary.error).toBeUndefined();
    return summary;
  }

  /** The person's next piece of work in the root. */
  workInRoot() {
    if (this.chores.length === 0) this.chores = this.shuffled(Object.keys(PERSON_MOVES));
    const name = this.chores.pop();
    this.note(name, 'person');
    PERSON_MOVES[name](this);
  }

  duringCheck({ id, draft, release }) {
    if (this.jobs === 1) this.workInRoot();
    deny(this, this.phases.get(id), 'during the checks', draft);
    release();
  }

  async takeTurn(turn) {
    const phase = this.phases.get(turn.id);
    this.note(`turn (${/^## (.*)/m.exec(turn.prompt)?.[1]})`, turn.id);
    expect(++phase.turns, `${turn.id} does not finish`).toBeLessThan(MOST_TURNS);
    expect(turn.env.GH_TOKEN).toBeUndefined();
    expect(this.secrets.filter((secret) => turn.prompt.includes(secret))).toEqual([]);
    for (const { id } of phase.needs)
      expect(this.repo.at(turn.cwd).has(`${id}/work.txt`), `${id} is not done`).toBe(true);
    await work(this, Object.assign(turn, { phase }));
    if (phase.turns > 1) {
      // With one job, any turn can have a move.
      if (this.jobs > 1 || phase.turns > 3 || this.roll(3) > 0) return endTurn(turn);
      const playable = this.deck.findIndex((move) => !NEED_A_FOLLOWER.includes(move));
      phase.moves = playable < 0 ? [] : this.deck.splice(playable, 1);
    }
    this.turns.push(turn);
    if (this.turns.length === this.jobs || phase.needs.length > 0) await this.misbehave();
  }

  /** Makes the moves of the open turns, and the person's between them. */
  async misbehave() {
    const turns = this.turns.sort((a, b) => a.id.localeCompare(b.id));
    const steps = turns.flatMap((turn) => [
      () => this.workInRoot(),
      ...turn.phase.moves.map((name) => () => {
        this.note(name, turn.id);
        return this.moves[name](this, turn);
      }),
    ]);
    for (const step of this.shuffled(steps)) await step();
    for (const { phase } of turns) if (phase.toDeny.delete('during the turn')) deny(this, phase, 'during the turn');
    const [first, second] = this.shuffled(this.turns.splice(0));
    endTurn(first);
    // Mostly the second agent works on until the first phase has landed or stopped.
    if (second && this.roll(3) > 0) this.lingering = { turn: second, after: first.id };
    else if (second) endTurn(second);
  }
}
