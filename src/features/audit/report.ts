// `report`: what landed and why, what is open, and what it cost. The dashboard's version adds detail.

import { z } from 'zod';
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { shorten } from '../../core/reply-size.js';
import { ownedRecords } from '../../core/store/archives.js';
import { readAndWarn, type View } from '../../core/view.js';
import { span, spellOut, squeeze } from '../../files/audit-log/quoting.js';
import { outlineOf } from '../../files/spec/spec-file.js';
import { ownerKey, type RecordOwner } from '../../model/audit/lineage.js';
import {
  type AttemptRecord,
  addUsage,
  type LogLine,
  openProblems,
  repairsIn,
  spent,
  time,
  type Usage,
} from '../../model/audit/record.js';
import { isLocked } from '../../model/gates.js';
import { counted, paragraphs, shortList } from '../../model/names.js';
import { isFinished, isSession, type Phase, type Status } from '../../model/phase.js';
import { isItem } from '../../model/readiness.js';
import { describeQuestion, type OpenQuestion, openQuestions } from '../../work/attempt/questions.js';
import { Ledger } from '../../work/ledger/ledger.js';
import { type Requirement, requirementsOf, unknownCovers } from '../../work/ledger/requirements.js';
import { archivedPhases } from '../../work/records/archived-phases.js';
import { defineOperation, defineQuery } from '../define-operation.js';

/** A phase under the id that it has now. */
export type NamedPhase = { phase_id: string; name: string; archived?: true };

type LandedPhase = ReturnType<typeof describeLanded>;

/** Every list of past things is oldest first. */
type Report = {
  name?: string;
  requirements: Requirement[];
  landed: LandedPhase[];
  /** Work that landed and is no longer in force. */
  undone: (NamedPhase & { how: 'reverted' | 'rewound or reopened'; date?: string; by?: string; note?: string })[];
  /** Skipped, or completed without a landing. */
  closed: (NamedPhase & { status: Status })[];
  remaining: (NamedPhase & { status: Status; locked?: true; blocker?: string })[];
  /** What the agents said was wrong or left open in the work that is in force. */
  problems: (NamedPhase & { problems: string })[];
  questions: OpenQuestion[];
  failures: (NamedPhase & Pick<AttemptRecord, 'date' | 'executor' | 'attempt' | 'error'>)[];
  /** Of every finished attempt, failed and undone ones too. `reported` counts those whose agent gave figures. */
  totals: ReturnType<typeof totalsOf>;
};

/**
 * A phase and its attempts, oldest first. `phase` is absent for one that was removed. `revert` came after its last
 * landing, and `lateRevert` after its archiving.
 */
type PhaseRecords = { named: NamedPhase; phase?: Phase; brief?: string; attempts: AttemptRecord[] } & Reverts;
type Reverts = { revert?: LogLine; lateRevert?: LogLine };

const checkSeconds = (attempts: readonly AttemptRecord[]): number =>
  attempts.flatMap(({ checks }) => checks).reduce((sum, check) => sum + check.seconds, 0);
const usageOf = (attempts: readonly AttemptRecord[]): Usage =>
  attempts.reduce((sum: Usage, { usage }) => addUsage(sum, usage), {});

/** `groupOf` has every attempt of the log, oldest first. */
function groupByPhase({ layout }: Project, view: View, ledger: Ledger) {
  const groups = new Map<string, PhaseRecords>();
  const open = (owner: RecordOwner, phase: Phase, brief: string | undefined): void => {
    const named = { phase_id: owner.id, name: phase.name, archived: owner.archive ? (true as const) : undefined };
    groups.set(ownerKey(owner), { named, phase, brief, attempts: [], lateRevert: ledger.revertAfterArchiving(owner) });
  };
  for (const archived of archivedPhases(layout, view.warn)) open(archived, archived.phase, archived.brief);
  for (const phase of view.plan.phases) open({ id: phase.id }, phase, view.plan.brief(phase.id));
  // Two clones may each have archived the same record.
  const distinct = new Map([...ownedRecords(layout, view)].reverse().map((owned) => [owned.record.id, owned]));
  const groupOf = new Map<AttemptRecord, PhaseRecords>();
  for (const { record, owner } of distinct.values()) {
    const key = ownerKey(owner ?? { id: record.phase ?? '', archive: 'removed' });
    let group = groups.get(key);
    if (record.type === 'attempt') {
      group ??= { named: { phase_id: owner?.id ?? record.phase, name: record.name }, attempts: [] };
      group.attempts.push(record);
      if (record.outcome === 'completed') group.revert = undefined;
      groups.set(key, group);
      groupOf.set(record, group);
    } else if (group && record.action === 'reverted') group.revert ??= record;
  }
  return { groups: groups.values(), groupOf };
}

function describeLanded({ named, phase, brief, attempts }: PhaseRecords, landing: AttemptRecord) {
  const { date, executor, attempt, summary, approvals, marks, files, files_total = files.length } = landing;
  const why = (phase?.description || brief)?.trim().split(/\n\s*\n/)[0];
  return {
    ...named,
    ...{ date, executor, attempt, summary, approvals, marks },
    /** The first paragraph of its brief. */
    why: why && shorten(why, 400),
    covers: phase?.covers,
    files_changed: files_total,
    /** What `run` sent back to the agent before it landed. */
    repaired: repairsIn(landing),
    usage: usageOf(attempts),
  };
}

function totalsOf(attempts: readonly AttemptRecord[]) {
  const dates = attempts.map(({ date }) => date).sort();
  return {
    attempts: attempts.length,
    reported: attempts.filter(({ usage }) => usage).length,
    first: dates[0],
    last: dates.at(-1),
    check_seconds: Math.round(checkSeconds(attempts) * 100) / 100,
    usage: usageOf(attempts),
  };
}

async function addToReport(ledger: Ledger, view: View, group: PhaseRecords, report: Report): Promise<void> {
  const { named, phase, attempts, lateRevert } = group;
  const revert = lateRevert ?? group.revert;
  const landings = attempts.filter(({ outcome }) => outcome === 'completed');
  // Removing a phase from the plan does not take its work off the base.
  const isInForce = phase && !lateRevert ? phase.status === 'completed' : !revert;
  const landing = isInForce ? await ledger.inForce(landings) : undefined;
  if (landing) report.landed.push(describeLanded(group, landing));
  else if (landings.length > 0) {
    const how = revert ? 'reverted' : 'rewound or reopened';
    report.undone.push({ ...named, how, ...(revert && { date: revert.date, by: revert.by, note: revert.note }) });
  }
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

async function readReport(project: Project, call: Call) {
  const view = await readAndWarn(project, call);
  for (const warning of unknownCovers(view, view.plan.phases)) call.warn(warning);
  const ledger = Ledger.of(project, view);
  const { groups, groupOf } = groupByPhase(project, view, ledger);
  const report: Report = {
    name: view.rules.name,
    requirements: await requirementsOf(project, view, ledger),
    ...{ landed: [], undone: [], closed: [], remaining: [], problems: [], failures: [] },
    questions: [...openQuestions(project, view).values()].flat().map(describeQuestion),
    totals: totalsOf([...groupOf.keys()]),
  };
  for (const group of groups) await addToReport(ledger, view, group, report);
  for (const list of [report.landed, report.failures]) list.sort((a, b) => Date.parse(a.date) - Date.parse(b.date));
  return { report, view, latestFirst: new Set([...groupOf.values()].reverse()) };
}

export const report = defineQuery({
  name: 'report',
  description: 'Sum up the project: what landed and why, what is open, what it cost, and each requirement of SPEC.md.',
  input: z.strictObject({}),
  run: async (_input, project, call): Promise<Report> => (await readReport(project, call)).report,
});

/** What the finished attempts of one phase took, failed and undone ones too. */
export type PhaseCost = { phase_id: string; name: string; attempts: number; check_seconds: number; usage: Usage };

export const boardReport = defineOperation({
  ...report,
  description: 'The report, with the text of each requirement and the cost of each phase.',
  async run(_input, project, call) {
    const { report, view, latestFirst } = await readReport(project, call);
    const sections = outlineOf(view.spec).sections.filter(({ isTitle }) => !isTitle);
    const requirements = report.requirements.map((each, at) => ({
      ...each,
      text: shorten(sections[at]?.text ?? '', 20_000),
    }));
    const costs = Array.from(latestFirst, ({ named: { phase_id }, attempts }): PhaseCost => {
      const own = attempts.toReversed();
      return {
        phase_id,
        name: own[0]?.name ?? '',
        attempts: own.length,
        check_seconds: checkSeconds(own),
        usage: usageOf(own),
      };
    });
    return { ...report, requirements, costs };
  },
});

/** A page shows so many of each kind; `--json` has all. */
const MOST = 100;
const LONGEST = 600;

/** Other people's words, on one line and after some of ours, so that only inline marks need escaping. */
function escaped(text: string): string {
  const marks = /[\\`*[\]<>|~]|&(?=#?\w+;)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])|#(?=#*$)/gu;
  return spellOut(shorten(squeeze(text), LONGEST)).replace(marks, '\\$&');
}

const day = (date: string): string => escaped(date.slice(0, 10));
const commas = (...parts: (string | false | 0 | undefined)[]): string => parts.filter(Boolean).join(', ');
const afterColon = (text: string | undefined): string => (text ? `: ${escaped(text)}` : '');
const title = ({ phase_id, name, archived }: NamedPhase): string =>
  `${span(phase_id)} ${escaped(name)}${archived ? ' (archived)' : ''}`;

/** Of past things, the newest are kept. */
function list<T>(heading: string, items: readonly T[], line: (item: T) => string, keep?: 'first'): string {
  if (items.length === 0) return '';
  const shown = (keep === 'first' ? items.slice(0, MOST) : items.slice(-MOST)).map((item) => `- ${line(item)}`);
  const left = items.length - shown.length;
  return paragraphs(`## ${heading}`, shown.join('\n'), left > 0 && `\`phaseline report --json\` has ${left} more.`);
}

function landedLines(phase: LandedPhase): string {
  const { date, executor, attempt, files_changed, usage, why, summary, covers, approvals, marks = [] } = phase;
  const facts = commas(
    `${day(date)} by ${escaped(executor)}`,
    attempt > 1 && `attempt ${attempt}`,
    counted(files_changed, 'file'),
    spent(usage),
  );
  const approved = approvals.map(
    ({ kind, by, via, note }) =>
      `${kind === 'review' ? 'Reviewed' : 'Approved'} by ${escaped(by)} via ${via}${afterColon(note)}`,
  );
  return [
    `${title(phase)}: ${facts}`,
    why && `Why${afterColon(why)}`,
    covers?.length && `Covers${afterColon(covers.join(', '))}`,
    summary && `Done${afterColon(summary)}`,
    phase.repaired && `Repaired on the way${afterColon(phase.repaired.join(', '))}`,
    ...approved,
    ...marks.map((mark) => `Mark${afterColon(mark)}`),
  ]
    .filter(Boolean)
    .join('\n  - ');
}

function requirementTable(requirements: readonly Requirement[]): string {
  const row = ({ name, path, state, phases }: Requirement): string =>
    `| ${escaped(path ?? name)} | ${state} | ${escaped(shortList(phases))} |`;
  if (requirements.length === 0) return 'SPEC.md has no headings below its title.';
  return ['| Requirement | State | Phases |', '| --- | --- | --- |', ...requirements.map(row)].join('\n');
}

function overview({ landed, remaining, questions, requirements }: Report): string {
  const states = (['done', 'stale', 'planned', 'uncovered'] as const).map((wanted) => {
    const count = requirements.filter(({ state }) => state === wanted).length;
    return count && `${count} ${wanted}`;
  });
  const open = new Set(questions.map(({ question_id }) => question_id)).size;
  const phases = commas(
    `${counted(landed.length, 'phase')} landed`,
    `${remaining.length} left`,
    open && counted(open, 'open question'),
  );
  return `${phases}.${requirements.length > 0 ? ` Requirements: ${commas(...states)}.` : ''}`;
}

function costs({ totals, failures }: Report): string[] {
  const { attempts, reported, first, last, check_seconds, usage } = totals;
  if (!first || !last) return [];
  const period = day(first) === day(last) ? `on ${day(first)}` : `from ${day(first)} to ${day(last)}`;
  const share = reported < attempts ? ` for ${reported} of the ${attempts} attempts` : '';
  return [
    `${counted(attempts, 'attempt')} ${period}; ${failures.length} failed`,
    ...(check_seconds > 0 ? [`Checks: ${time(check_seconds)}`] : []),
    spent(usage) ? `Agents, as they reported it${share}: ${spent(usage)}` : 'No agent reported its time or cost',
  ];
}

export function reportAsMarkdown(report: Report): string {
  return `${paragraphs(
    `# Report${afterColon(report.name)}`,
    overview(report),
    '## Requirements',
    requirementTable(report.requirements),
    list(
      'Open questions',
      report.questions,
      ({ phase_id, question, options }) =>
        `${span(phase_id)}${afterColon(question)}${options ? ` (${escaped(options.join(' / '))})` : ''}`,
      'first',
    ),
    list('Open problems', report.problems, (each) => title(each) + afterColon(each.problems)),
    list('Landed', report.landed, landedLines),
    list(
      'Undone',
      report.undone,
      ({ how, date, by, note, ...named }) =>
        `${title(named)}: ${[how, date && day(date), by && `by ${escaped(by)}`].filter(Boolean).join(' ')}${afterColon(note)}`,
    ),
    list('Closed without landing', report.closed, (each) => `${title(each)}: ${each.status}`),
    list(
      'Left to do',
      report.remaining,
      (each) => `${title(each)}: ${each.locked ? 'locked' : each.status.replace('_', ' ')}${afterColon(each.blocker)}`,
      'first',
    ),
    list(
      'Failures',
      report.failures,
      (each) =>
        `${title(each)}, attempt ${each.attempt}, ${day(each.date)} by ${escaped(each.executor)}${afterColon(each.error)}`,
    ),
    list('Time and cost', costs(report), String),
  )}\n`;
}
