// `report`: what landed and why, what is open, and what it cost. The dashboard's version adds detail.
import { z } from 'zod';
import type { Project } from '../../core/project.js';
import { shorten } from '../../core/reply-size.js';
import { ownedRecords } from '../../core/store/archives.js';
import { readAndWarn, readProject, type View } from '../../core/view.js';
import { outlineOf } from '../../files/spec/requirements.js';
import { type OwnedRecord, ownerKey, type RecordOwner } from '../../model/audit/lineage.js';
import { openProblems, repairsIn } from '../../model/audit/notes.js';
import type { AttemptRecord, AuditRecord, Decision, Usage } from '../../model/audit/record.js';
import { addUsage } from '../../model/audit/usage.js';
import { isLocked } from '../../model/gates.js';
import { isFinished, isSession, type Phase, type Status } from '../../model/phase.js';
import { isItem } from '../../model/readiness.js';
import { describeQuestion, type OpenQuestion, openQuestions } from '../../work/attempt/questions.js';
import { Ledger } from '../../work/ledger/ledger.js';
import { type Requirement, requirementsOf, unknownCovers } from '../../work/ledger/requirements.js';
import { archivedPhases } from '../../work/records/archived-phases.js';
import { defineOperation } from '../define-operation.js';

/** A phase under the id that it has now. */
export type NamedPhase = { phase_id: string; name: string; archived?: true };

export type LandedPhase = NamedPhase &
  Pick<AttemptRecord, 'date' | 'executor' | 'attempt' | 'summary' | 'approvals' | 'marks'> & {
    /** The first paragraph of its brief. */
    why?: string;
    covers?: readonly string[];
    files_changed: number;
    /** What `run` sent back to the agent before it landed. */
    repaired?: string[];
    /** Of all its attempts. */
    usage: Usage;
  };

/** Every list of past things is oldest first. */
export type Report = {
  name?: string;
  requirements: Requirement[];
  landed: LandedPhase[];
  /** Work that landed and is no longer in force. */
  undone: (NamedPhase & { how: 'reverted' | 'rewound or reopened' } & Partial<
      Pick<Decision, 'date' | 'by' | 'note'>
    >)[];
  /** Skipped, or completed without a landing. */
  closed: (NamedPhase & { status: Status })[];
  remaining: (NamedPhase & { status: Status; locked?: true; blocker?: string })[];
  /** What the agents said was wrong or left open in the work that is in force. */
  problems: (NamedPhase & { problems: string })[];
  questions: OpenQuestion[];
  failures: (NamedPhase & Pick<AttemptRecord, 'date' | 'executor' | 'attempt' | 'error'>)[];
  /** Of every finished attempt, failed and undone ones too. `reported` counts those whose agent gave figures. */
  totals: { attempts: number; reported: number; first?: string; last?: string; check_seconds: number; usage: Usage };
};

/** A phase and its records, oldest first. `phase` is absent for one that was removed, and `lateRevert` came after its archiving. */
type PhaseRecords = { named: NamedPhase; phase?: Phase; brief?: string; records: AuditRecord[]; lateRevert?: Decision };

const isAttempt = (record: AuditRecord): record is AttemptRecord => record.type === 'attempt';
const usageOf = (attempts: readonly AttemptRecord[]): Usage =>
  attempts.reduce((sum: Usage, { usage }) => addUsage(sum, usage), {});

/** The log, oldest first, with a key for each record's phase, even for one that was removed. */
function recordsByPhase({ layout }: Project, view: View): (OwnedRecord & { key: string })[] {
  // Two clones may each have archived the same record.
  const distinct = new Map([...ownedRecords(layout, view)].reverse().map((owned) => [owned.record.id, owned]));
  return Array.from(distinct.values(), ({ record, owner }) => ({
    record,
    owner,
    key: ownerKey(owner ?? { id: record.phase ?? '', archive: 'removed' }),
  }));
}

function groupByPhase(
  project: Project,
  view: View,
  ledger: Ledger,
): { groups: PhaseRecords[]; attempts: AttemptRecord[] } {
  const { layout } = project;
  const groups = new Map<string, PhaseRecords>();
  const open = (owner: RecordOwner, phase: Phase, brief: string | undefined): void => {
    const named = { phase_id: owner.id, name: phase.name, archived: owner.archive ? (true as const) : undefined };
    groups.set(ownerKey(owner), { named, phase, brief, records: [], lateRevert: ledger.revertAfterArchiving(owner) });
  };
  for (const archived of archivedPhases(layout, view.warn)) open(archived, archived.phase, archived.brief);
  for (const phase of view.plan.phases) open({ id: phase.id }, phase, view.plan.brief(phase.id));
  const all = recordsByPhase(project, view);
  for (const { record, owner, key } of all) {
    const group = groups.get(key);
    if (group) group.records.push(record);
    else if (isAttempt(record))
      groups.set(key, { named: { phase_id: owner?.id ?? record.phase, name: record.name }, records: [record] });
  }
  return { groups: [...groups.values()], attempts: all.map(({ record }) => record).filter(isAttempt) };
}

function describeLanded({ named, phase, brief, records }: PhaseRecords, landing: AttemptRecord): LandedPhase {
  const { date, executor, attempt, summary, approvals, marks, files, files_total = files.length } = landing;
  const why = (phase?.description || brief)?.trim().split(/\n\s*\n/)[0];
  return {
    ...named,
    ...{ date, executor, attempt, summary, approvals, marks },
    why: why && shorten(why, 400),
    covers: phase?.covers,
    files_changed: files_total,
    repaired: repairsIn(landing),
    usage: usageOf(records.filter(isAttempt)),
  };
}

function describeUndone(
  { named, records, lateRevert }: PhaseRecords,
  landing: AttemptRecord,
): Report['undone'][number] {
  const since = records.slice(records.indexOf(landing));
  const line =
    lateRevert ??
    since.find((record): record is Decision => record.type === 'decision' && record.action === 'reverted');
  return line
    ? { ...named, how: 'reverted', date: line.date, by: line.by, note: line.note }
    : { ...named, how: 'rewound or reopened' };
}

function totalsOf(attempts: readonly AttemptRecord[]): Report['totals'] {
  const dates = attempts.map(({ date }) => date).sort();
  const seconds = attempts.flatMap(({ checks }) => checks).reduce((sum, check) => sum + check.seconds, 0);
  return {
    attempts: attempts.length,
    reported: attempts.filter(({ usage }) => usage).length,
    first: dates[0],
    last: dates.at(-1),
    check_seconds: Math.round(seconds * 100) / 100,
    usage: usageOf(attempts),
  };
}

async function addToReport(ledger: Ledger, view: View, group: PhaseRecords, report: Report): Promise<void> {
  const { named, phase, records } = group;
  const attempts = records.filter(isAttempt);
  const landings = attempts.filter(({ outcome }) => outcome === 'completed');
  const last = landings.at(-1);
  // Removing a phase from the plan does not take its work off the base.
  const undone = last && describeUndone(group, last);
  const isInForce = phase && !group.lateRevert ? phase.status === 'completed' : undone?.how !== 'reverted';
  const landing = isInForce ? await ledger.inForce(landings) : undefined;
  if (landing) report.landed.push(describeLanded(group, landing));
  else if (undone) report.undone.push(undone);
  const problems = landing && openProblems(landing);
  if (problems) report.problems.push({ ...named, problems });
  for (const { outcome, date, executor, attempt, error } of attempts)
    if (outcome === 'failed')
      report.failures.push({ ...named, date, executor, attempt, error: error && shorten(error, 400) });
  if (!phase || landing || isSession(phase)) return;
  const { status, blocker } = phase;
  if (!isFinished(phase)) {
    const locked = isLocked(phase, view.rules) || undefined;
    report.remaining.push({ ...named, status, locked, blocker: typeof blocker === 'string' ? blocker : undefined });
  } else if (!named.archived && !isItem(view.plan, phase)) report.closed.push({ ...named, status });
}

export const report = defineOperation({
  name: 'report',
  description: 'Sum up the project: what landed and why, what is open, what it cost, and each requirement of SPEC.md.',
  readOnly: true,
  input: z.strictObject({}),
  whole: () => true,
  async run(_input, project, call): Promise<Report> {
    const view = await readAndWarn(project, call);
    for (const warning of unknownCovers(view, view.plan.phases)) call.warn(warning);
    const ledger = Ledger.of(project, view);
    const { groups, attempts } = groupByPhase(project, view, ledger);
    const report: Report = {
      name: view.rules.name,
      requirements: await requirementsOf(project, view, ledger),
      ...{ landed: [], undone: [], closed: [], remaining: [], problems: [], failures: [] },
      questions: [...openQuestions(project, view).values()].flat().map(describeQuestion),
      totals: totalsOf(attempts),
    };
    for (const group of groups) await addToReport(ledger, view, group, report);
    for (const list of [report.landed, report.failures]) list.sort((a, b) => Date.parse(a.date) - Date.parse(b.date));
    return report;
  },
});

/** What the finished attempts of one phase took, failed and undone ones too. */
export type PhaseCost = { phase_id: string; name: string; attempts: number; check_seconds: number; usage: Usage };

function costsOf(project: Project, view: View): PhaseCost[] {
  const costs = new Map<string, PhaseCost>();
  for (const { record, owner, key } of recordsByPhase(project, view).reverse()) {
    if (record.type !== 'attempt') continue;
    const phase_id = owner?.id ?? record.phase;
    const cost = costs.get(key) ?? { phase_id, name: record.name, attempts: 0, check_seconds: 0, usage: {} };
    cost.attempts++;
    for (const { seconds } of record.checks) cost.check_seconds += seconds;
    costs.set(key, { ...cost, usage: addUsage(cost.usage, record.usage) });
  }
  return [...costs.values()];
}

export const boardReport = defineOperation({
  name: 'report',
  description: 'The report, with the text of each requirement and the cost of each phase.',
  readOnly: true,
  input: report.input,
  whole: () => true,
  async run(input, project, call) {
    const whole = await report.run(input, project, call);
    const view = await readProject(project, call);
    const sections = outlineOf(view.spec).sections.filter(({ isTitle }) => !isTitle);
    const requirements = whole.requirements.map((each, at) => ({
      ...each,
      text: shorten(sections[at]?.text ?? '', 20_000),
    }));
    return { ...whole, requirements, costs: costsOf(project, view) };
  },
});
