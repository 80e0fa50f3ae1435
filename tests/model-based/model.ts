export const MAX_ATTEMPTS = 2;

/** What phaseline should do, with no Git and no files. Each call gives the refusal that is due, or changes the model. */
export class Model {
  phases = [];
  /** The code on the base, and what the person has in the root beside it. */
  base = {};
  person = { staged: {}, untracked: {}, ignored: {} };
  /** Finished attempts, as "phase outcome", and the work saved for the failed ones by ref. */
  entries = [];
  saved = {};
  /** Entries that a person reset off the base. */
  takenBack = [];

  add(id, parallel, needs) {
    this.phases.push({ id, parallel, needs, status: 'pending', attempts: 0, work: undefined });
  }

  get running() {
    return this.phases.filter(({ status }) => status === 'in_progress');
  }

  get rootIsTaken() {
    return this.running.some(({ parallel }) => !parallel);
  }

  attemptsOf(id) {
    return [...this.entries, ...this.takenBack].filter((entry) => entry.startsWith(`${id} `)).length;
  }

  isLocked({ attempts, status }) {
    return attempts >= MAX_ATTEMPTS && status !== 'completed';
  }

  /** Every reason for which the phase cannot start. */
  obstacles(phase) {
    const rootIsDirty = Object.keys({ ...this.person.staged, ...this.person.untracked }).length > 0;
    const reasons = {
      ALREADY_RUNNING: phase.status === 'in_progress',
      INVALID_TRANSITION: ['completed', 'blocked', 'skipped'].includes(phase.status),
      PHASE_LOCKED: this.isLocked(phase),
      DEPENDENCIES_UNMET: phase.needs && !['completed', 'skipped'].includes(phase.needs.status),
      SEQUENTIAL_CONFLICT: phase.parallel ? this.rootIsTaken : this.running.length > 0,
      DIRTY_TREE: !phase.parallel && rootIsDirty,
    };
    return Object.keys(reasons).filter((code) => reasons[code]);
  }

  start(phase) {
    const refusals = this.obstacles(phase);
    if (refusals.length === 0) Object.assign(phase, { status: 'in_progress', work: phase.work ?? {} });
    return refusals;
  }

  commit(phase) {
    return phase.status === 'in_progress' ? [] : ['INVALID_TRANSITION'];
  }

  complete(phase) {
    if (phase.status === 'completed') return [];
    if (phase.status !== 'in_progress') return ['INVALID_TRANSITION'];
    if (`${phase.id}/BAD` in phase.work) return ['VERIFY_FAILED'];
    Object.assign(this.base, phase.work);
    Object.assign(phase, { status: 'completed', work: undefined });
    this.entries.push(`${phase.id} completed`);
    return [];
  }

  fail(phase) {
    if (phase.status !== 'in_progress') return ['INVALID_TRANSITION'];
    this.entries.push(`${phase.id} failed`);
    const number = this.attemptsOf(phase.id);
    this.saved[`refs/phaseline/attempts/${phase.id}/${number}`] = phase.work;
    Object.assign(phase, { status: 'failed', attempts: phase.attempts + 1, work: undefined });
    return [];
  }

  update(phase, status) {
    if (phase.status === status) return [];
    if (phase.status === 'completed') return ['INVALID_TRANSITION'];
    if (status === 'skipped' && this.isLocked(phase)) return ['PHASE_LOCKED'];
    phase.status = status;
    return [];
  }
}
