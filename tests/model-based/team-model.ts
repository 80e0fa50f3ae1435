import { Model } from './model.js';

/** Adds what one side knows to the other: `completed` and the higher failure count win. */
function join(into, from) {
  Object.assign(into.base, from.base);
  into.entries = [...new Set([...into.entries, ...from.entries])];
  for (const [index, { status, attempts }] of from.phases.entries()) {
    const phase = into.phases[index];
    phase.attempts = Math.max(phase.attempts, attempts);
    if (status === 'completed' || phase.status === 'pending') phase.status = status;
  }
}

/** The base, and by phase a claim: `{ owner, work }` while it runs, with `failure` once that is all it tells of. */
export class RemoteModel extends Model {
  claims = {};
  away = false;
}

/**
 * What one clone knows and should do. A phase that runs here has `work`, of which `committed` can be published; its
 * `status` is what the base says. An entry is `{ id, outcome }`, and is the same object in every clone that knows it.
 */
export class CloneModel extends Model {
  constructor(remote) {
    super();
    this.remote = remote;
  }

  get running() {
    return this.phases.filter(({ work }) => work);
  }

  holds({ id }) {
    return this.remote.claims[id]?.owner === this;
  }

  runsElsewhere(phase) {
    const claim = this.remote.claims[phase.id];
    return claim !== undefined && claim.owner !== this && !claim.failure;
  }

  catchUp() {
    join(this, this.remote);
    for (const phase of this.running) phase.lost ||= !this.holds(phase);
  }

  /** A claim whose attempt failed goes once the base has the failure, and tells of it until then. */
  release() {
    const { claims, entries } = this.remote;
    const isLevel = this.entries.length === entries.length && !this.hasOwnCode;
    for (const phase of this.phases.filter(({ id, work }) => claims[id] && !work)) {
      const failure = claims[phase.id].failure ?? (this.holds(phase) && phase.failure);
      if (isLevel && failure && entries.includes(failure.entry)) delete claims[phase.id];
      else if (this.holds(phase)) claims[phase.id] = { owner: this, failure: { ...failure, attempts: phase.attempts } };
    }
  }

  get hasOwnCode() {
    return Object.keys(this.base).some((path) => !(path in this.remote.base));
  }

  /** A branch that has a person's unpushed commit stays in the clone. */
  publish(phase) {
    const carriesOwnCode = phase.onBranch?.some((path) => path in this.base && !(path in this.remote.base));
    const published = !this.remote.away && this.holds(phase) && !carriesOwnCode;
    if (published) this.remote.claims[phase.id].work = phase.committed;
    return published;
  }

  /** Only `sync` pushes a person's own commits, and the records cannot go without them. */
  share(everything) {
    if (everything || !this.hasOwnCode) join(this.remote, this);
    for (const phase of this.running) this.publish(phase);
    this.release();
  }

  start(phase, resume) {
    if (phase.work) return phase.lost ? ['CLAIM_LOST'] : resume ? [] : ['ALREADY_RUNNING'];
    if (this.remote.away) return ['REMOTE_UNREACHABLE'];
    this.catchUp();
    this.release();
    const { work = {}, failure } = this.remote.claims[phase.id] ?? {};
    if (failure && !this.entries.includes(failure.entry)) this.recordFailure(phase, failure);
    const refusals = [...this.obstacles(phase), ...(this.runsElsewhere(phase) && !resume ? ['ALREADY_RUNNING'] : [])];
    if (refusals.length > 0) return refusals;
    this.remote.claims[phase.id] = { owner: this, work };
    Object.assign(phase, { work: { ...work }, committed: work, lost: false });
    return [];
  }

  /** Whether the work was published. */
  commit(phase) {
    phase.committed = { ...phase.work };
    return this.publish(phase);
  }

  complete(phase) {
    if (this.remote.away) return ['REMOTE_UNREACHABLE'];
    this.catchUp();
    if (phase.lost) return ['CLAIM_LOST'];
    phase.committed = { ...phase.work };
    if (this.hasOwnCode) return ['GIT_FAILED'];
    if (`${phase.id}/BAD` in phase.work) return ['VERIFY_FAILED'];
    Object.assign(this.base, phase.work);
    Object.assign(phase, { status: 'completed', work: undefined });
    this.entries.push({ id: phase.id, outcome: 'completed' });
    delete this.remote.claims[phase.id];
    join(this.remote, this);
    this.release();
    return [];
  }

  recordFailure(phase, { entry, attempts }) {
    this.entries.push(entry);
    phase.attempts = Math.max(phase.attempts, attempts);
    if (phase.status === 'pending') phase.status = 'failed';
  }

  /** It does not count for a clone that knows that it has lost the phase. */
  fail(phase) {
    if (!this.remote.away) this.catchUp();
    phase.work = undefined;
    if (!phase.lost) {
      phase.failure = { entry: { id: phase.id, outcome: 'failed' }, attempts: phase.attempts + 1 };
      this.recordFailure(phase, phase.failure);
    }
    if (!this.remote.away) this.share(false);
  }

  sync() {
    if (this.remote.away) return 'REMOTE_UNREACHABLE';
    this.catchUp();
    this.share(true);
    return undefined;
  }
}
