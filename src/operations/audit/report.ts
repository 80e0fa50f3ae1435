import { z } from 'zod';
import { type Requirement, requirementsOf, unknownCovers } from '../../attempt/coverage.js';
import { Ledger } from '../../attempt/ledger.js';
import { describeQuestion, type OpenQuestion, openQuestions } from '../../attempt/questions.js';
import type { Project } from '../../engine/project.js';
import { shorten } from '../../engine/reply-size.js';
import { readAndWarn, type View } from '../../engine/view.js';
import type { AttemptEntry, AuditRecord, Decision, Usage } from '../../plan/audit-record.js';
import { isLocked } from '../../plan/gates.js';
import { type Owner, ownerKey } from '../../plan/lineage.js';
import { isFinished, isSession, type Phase, type Status } from '../../plan/phase.js';
import { isItem } from '../../plan/readiness.js';
import { openProblems, repairsIn } from '../../plan/repairs.js';
import { addUsage } from '../../plan/usage.js';
import { archivedPhases } from '../../store/archived-phases.js';
import { ownedRecords } from '../../store/phase-records.js';
import { defineOperation } from '../define.js';

/** A phase under the id that it has now. */
export type Named = { phase_id: string; name: string; archived?: true };

export type LandedPhase = Named &
  Pick<AttemptEntry, 'date' | 'executor' | 'attempt' | 'summary' | 'approvals' | 'marks'> & {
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
  undone: (Named & { how: 'reverted' | 'rewound or reopened' } & Partial<Pick<Decision, 'date' | 'by' | 'note'>>)[];
  /** Skipped, or completed without a landing. */
  closed: (Named & { status: Status })[];
  remaining: (Named & { status: Status; locked?: true; blocker?: string })[];
  /** What the agents said was wrong or left open in the work that is in force. */
  problems: (Named & { problems: string })[];
  questions: OpenQuestion[];
  failures: (Named & Pick<AttemptEntry, 'date' | 'executor' | 'attempt' | 'error'>)[];
  /** Of every finished attempt, failed and undone ones too. `reported` counts those whose agent gave figures. */
  totals: { attempts: number; reported: number; first?: string; last?: string; check_seconds: number; usage: Usage };
};

/** A phase and its records, oldest first. `phase` is absent for one that was removed, and `lateRevert` came after its archiving. */
type Story = { named: Named; phase?: Phase; brief?: string; records: AuditRecord[]; lateRevert?: Decision };

const isEntry = (record: AuditRecord): record is AttemptEntry => record.type === 'attempt';
const usageOf = (entries: readonly AttemptEntry[]): Usage =>
  entries.reduce((sum: Usage, { usage }) => addUsage(sum, usage), {});

function storiesOf(project: Project, view: View, ledger: Ledger): { stories: Story[]; entries: AttemptEntry[] } {
  const { layout } = project;
  const stories = new Map<string, Story>();
  const open = (owner: Owner, phase: Phase, brief: string | undefined): void => {
    const named = { phase_id: owner.id, name: phase.name, archived: owner.archive ? (true as const) : undefined };
    stories.set(ownerKey(owner), { named, phase, brief, records: [], lateRevert: ledger.revertAfterArchiving(owner) });
  };
  for (const archived of archivedPhases(layout, view.warn)) open(archived, archived.phase, archived.brief);
  for (const phase of view.plan.phases) open({ id: phase.id }, phase, view.plan.brief(phase.id));
  // Two clones may each have archived the same record.
  const all = new Map([...ownedRecords(layout, view)].reverse().map((owned) => [owned.record.id, owned]));
  for (const { record, owner } of all.values()) {
    const key = ownerKey(owner ?? { id: record.phase ?? '', archive: 'removed' });
    if (!stories.get(key)?.records.push(record) && isEntry(record))
      stories.set(key, { named: { phase_id: owner?.id ?? record.phase, name: record.name }, records: [record] });
  }
  return { stories: [...stories.values()], entries: [...all.values()].map(({ record }) => record).filter(isEntry) };
}

function describeLanded({ named, phase, brief, records }: Story, entry: AttemptEntry): LandedPhase {
  const { date, executor, attempt, summary, approvals, marks, files, files_total = files.length } = entry;
  const why = (phase?.description || brief)?.trim().split(/\n\s*\n/)[0];
  return {
    ...{ ...named, date, executor, attempt, summary, approvals, marks },
    why: why && shorten(why, 400),
    covers: phase?.settings?.covers,
    files_changed: files_total,
    repaired: repairsIn(entry),
    usage: usageOf(records.filter(isEntry)),
  };
}

function describeUndone({ named, records, lateRevert }: Story, landing: AttemptEntry): Report['undone'][number] {
  const since = records.slice(records.indexOf(landing));
  const line =
    lateRevert ??
    since.find((record): record is Decision => record.type === 'decision' && record.action === 'reverted');
  return line
    ? { ...named, how: 'reverted', date: line.date, by: line.by, note: line.note }
    : { ...named, how: 'rewound or reopened' };
}

function totalsOf(entries: readonly AttemptEntry[]): Report['totals'] {
  const dates = entries.map(({ date }) => date).sort();
  const seconds = entries.flatMap(({ checks }) => checks).reduce((sum, check) => sum + check.seconds, 0);
  return {
    attempts: entries.length,
    reported: entries.filter(({ usage }) => usage).length,
    first: dates[0],
    last: dates.at(-1),
    check_seconds: Math.round(seconds * 100) / 100,
    usage: usageOf(entries),
  };
}

async function tell(ledger: Ledger, view: View, story: Story, report: Report): Promise<void> {
  const { named, phase, records } = story;
  const entries = records.filter(isEntry);
  const landings = entries.filter(({ outcome }) => outcome === 'completed');
  const last = landings.at(-1);
  // Removing a phase from the plan does not take its work off the base.
  const undone = last && describeUndone(story, last);
  const isInForce = phase && !story.lateRevert ? phase.status === 'completed' : undone?.how !== 'reverted';
  const entry = isInForce ? await ledger.inForce(landings) : undefined;
  if (entry) report.landed.push(describeLanded(story, entry));
  else if (undone) report.undone.push(undone);
  const problems = entry && openProblems(entry);
  if (problems) report.problems.push({ ...named, problems });
  for (const { outcome, date, executor, attempt, error } of entries)
    if (outcome === 'failed')
      report.failures.push({ ...named, date, executor, attempt, error: error && shorten(error, 400) });
  if (!phase || entry || isSession(phase)) return;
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
    const { stories, entries } = storiesOf(project, view, ledger);
    const report: Report = {
      name: view.rules.name,
      requirements: await requirementsOf(project, view, ledger),
      ...{ landed: [], undone: [], closed: [], remaining: [], problems: [], failures: [] },
      questions: [...openQuestions(project, view).values()].flat().map(describeQuestion),
      totals: totalsOf(entries),
    };
    for (const story of stories) await tell(ledger, view, story, report);
    for (const list of [report.landed, report.failures]) list.sort((a, b) => Date.parse(a.date) - Date.parse(b.date));
    return report;
  },
});
