import { posix } from 'node:path';
import { z } from 'zod';
import type { Call } from '../../core/call.js';
import { gitPathOf, type Project } from '../../core/project.js';
import { readProject } from '../../core/view.js';
import type { AttemptRecord, CheckResult, Proof } from '../../model/audit/record.js';
import { Refusal } from '../../model/refusal.js';
import { DEFAULT_RULES, type Rules } from '../../model/rules.js';
import { Lock } from '../../platform/disk/lock.js';
import { fileAt } from '../../platform/git/commits.js';
import { type CheckObserver, CleanChecks, requireFinished } from '../../work/checks/clean-checks.js';
import { type ProofRequest, tryProof } from '../../work/checks/on-base.js';
import { inseparable } from '../../work/ledger/base-history.js';
import { Ledger } from '../../work/ledger/ledger.js';
import { defineOperation } from '../define-operation.js';

export type Replay = {
  id: string;
  phase_id: string;
  /** What is checked: the landing, or the last one of its batch. */
  commit: string;
  /** In the order in which they run. With `installs`, the toolchains' own installs stand in for `setup`. */
  commands: { setup: readonly string[]; installs?: true; checks: string[]; proof?: Proof; teardown: readonly string[] };
  /** Absent in a dry run. */
  checks?: readonly CheckResult[];
  proof?: Proof;
};

/** A completed record, named by its id or its phase, and the first and the last record of the batch that it landed in. */
function batchOf(ledger: Ledger, id: string): Record<'record' | 'first' | 'last', AttemptRecord> {
  const landed = ledger.records();
  const at = landed.findIndex((record) => [record.id, record.phase, ledger.ownerOf(record)?.id].includes(id));
  const record = landed[at];
  if (!record)
    throw new Refusal(
      'INVALID_ARGUMENT',
      `The audit log has no landing of a phase, or with a record id, "${id}".`,
      'To list them: phaseline audit',
    );
  const { checked_with = [], phase } = record;
  const batch = landed
    .slice(Math.max(0, at - checked_with.length), at + checked_with.length + 1)
    .filter((other) => other === record || (checked_with.includes(other.phase) && other.checked_with?.includes(phase)));
  return { record, first: batch.at(-1) ?? record, last: batch[0] ?? record };
}

/** In a checkout of its own, so that it holds up no landing and trusts no earlier run. */
function repeat(project: Project, call: Call, rules: Rules, replay: Replay, thesis?: ProofRequest): Promise<Replay> {
  const { commit, commands, phase_id } = replay;
  const watch: CheckObserver = {
    signal: project.stopping.signal,
    starting: ({ command }) => call.progress(`Running ${command}`),
  };
  const checks = new CleanChecks(project, call, rules, watch, { purpose: 'replay' });
  const hint = 'Compare this machine and its tools with those that landed it. Nothing was changed.';
  async function run(): Promise<Replay> {
    const ran = requireFinished(await checks.run({ commit, commands: commands.checks, phases: [phase_id] }));
    if (ran.failure) throw new Refusal(ran.failure.code ?? 'VERIFY_FAILED', ran.failure.message, hint);
    const { proof, lack } = (thesis && requireFinished(await tryProof(checks, thesis))) ?? {};
    if (lack) throw new Refusal('PROOF_FAILED', `The proof of phase "${phase_id}" does not hold: ${lack}.`, hint);
    return { ...replay, checks: ran.results, proof };
  }
  const lock = new Lock('checks', project.store.path('replay-lock'));
  return lock.hold(call.locks, () => run().finally(() => checks.checkout.drop()));
}

export const replayAudit = defineOperation({
  name: 'audit_replay',
  description: "Repeat a landing's checks and its proof. It runs commands from the log, so it is not an MCP tool.",
  idempotent: true,
  input: z.strictObject({ id: z.string(), dry_run: z.boolean().optional() }),
  whole: () => true,
  async run({ id, dry_run }, project, call): Promise<Replay> {
    const view = await readProject(project, call);
    const ledger = Ledger.of(project, view);
    const { record, first, last } = batchOf(ledger, id);
    const [own, start, end] = await Promise.all([ledger.workOf(record), ledger.workOf(first), ledger.workOf(last)]);
    const commit = end.work?.commit ?? end.carrier;
    if (!commit || !own.carrier)
      throw new Refusal(
        'INVALID_ARGUMENT',
        `The landing of phase "${record.phase}" is not on the base here.`,
        'Fetch it, or switch to the branch that has it.',
      );
    const [base, work] = [(start.work ?? start.likely)?.from, (own.work ?? own.likely)?.to];
    const checks = record.checks.map(({ command }) => command);
    const tests = record.proof?.tests.map((test) => posix.join(project.layout.prefix, test));
    const thesis = tests && base && work ? { phase: record.phase, base, work, tests, commands: checks } : undefined;
    if (!own.work || (tests && !thesis))
      call.warn(
        `${inseparable(record, own.carrier)} That commit is checked${tests && !thesis ? ', and the proof is left out' : ''}.`,
      );
    const spec = await fileAt(project.checkout, commit, gitPathOf(project, 'spec'));
    const rules = (spec && project.files.tryParse('spec', spec)?.rules) ?? view.rules;
    const { setup, teardown } = checks.length > 0 ? rules : DEFAULT_RULES;
    const commands = {
      setup: setup ?? [],
      installs: (!setup && checks.length > 0) || undefined,
      checks,
      proof: thesis && record.proof,
      teardown,
    };
    const replay = { id: record.id, phase_id: record.phase, commit, commands };
    return dry_run ? replay : repeat(project, call, rules, replay, thesis);
  },
});
