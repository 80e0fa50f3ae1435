import { shorten } from '../../core/reply-size.js';
import { span, spellOut, squeeze } from '../../files/audit-log/quoting.js';
import { spent, time } from '../../model/audit/usage.js';
import { counted, paragraphs, some } from '../../model/names.js';
import type { Requirement } from '../../work/ledger/requirements.js';
import type { LandedPhase, NamedPhase, Report } from './report.js';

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
    `| ${escaped(path ?? name)} | ${state} | ${escaped(some(phases))} |`;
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
