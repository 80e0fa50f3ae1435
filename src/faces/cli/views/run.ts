// What agents reported of their tokens and cost, in short.

import type { RunSummary } from '../../../features/runner/run-plan.js';
import type { Unfinished } from '../../../features/runner/unfinished.js';
import type { Usage } from '../../../model/audit/record.js';
import { dollars, tokensOf } from '../../../model/audit/usage.js';
import { counted, paragraphs, some } from '../../../model/names.js';
import { ACCEPT_HINT } from '../../../model/readiness.js';
import { commandFor } from '../../../model/shell-words.js';
import { bold, clip, colour, duration, oneLine, plain, section, table } from '../terminal/output.js';

const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

/** The cost, or else the tokens; nothing when neither was reported. */
export function costOrTokens(usage: Usage = {}): string {
  if (usage.cost_usd) return dollars(usage.cost_usd);
  return tokensOf(usage) > 0 ? `${COMPACT.format(tokensOf(usage))} tokens` : '';
}

export function usageLine({ cost_usd, input_tokens = 0, output_tokens = 0 }: Usage): string {
  const tokens = `${COMPACT.format(input_tokens)} tokens in, ${COMPACT.format(output_tokens)} out`;
  return [cost_usd && dollars(cost_usd), input_tokens + output_tokens > 0 && tokens].filter(Boolean).join(', ');
}

// The summary that ends a run.

const MOST_LEFTOVERS = 20;
const MOST_LANDED = 50;

/** The first and the last line of an error, which are its cause and usually its point. */
export function gist(error: string): string {
  const [first = '', ...rest] = plain(error).trim().split('\n');
  return clip(oneLine(`${first} ${rest.at(-1) ?? ''}`), 200);
}

function leftover({ phase_id, code, message, hint, waiting, error }: Unfinished): string {
  return [
    `${bold(phase_id)} ${code === 'INVALID_TRANSITION' ? '' : `${colour.dim(code)} `}${oneLine(message)}`,
    waiting.length > 0 && `Waiting on it: ${oneLine(some(waiting, 20))}`,
    oneLine(hint),
    error && `Last error: ${gist(error)} (${oneLine(commandFor('logs', phase_id))})`,
  ]
    .filter(Boolean)
    .join('\n  ');
}

function leftovers(title: string, phases: readonly Unfinished[]): string {
  const more = phases.slice(MOST_LEFTOVERS).map(({ phase_id, code }) => `${phase_id} (${code})`);
  const also = more.length > 0 ? [`Also: ${oneLine(some(more, 100))}`] : [];
  return section(title, [...phases.slice(0, MOST_LEFTOVERS).map(leftover), ...also].join('\n'));
}

function landed({ completed, usage_by_phase }: RunSummary): string {
  const usageOf = new Map(Object.entries(usage_by_phase));
  const rows = completed.slice(0, MOST_LANDED).map((id) => {
    const usage = usageOf.get(id);
    return [oneLine(id), usage?.seconds === undefined ? '' : duration(usage.seconds * 1000), costOrTokens(usage)];
  });
  const more = completed.length > MOST_LANDED ? [`and ${completed.length - MOST_LANDED} more`] : [];
  return section('Landed', [...table(rows), ...more].join('\n'));
}

export function renderSummary(summary: RunSummary): string {
  const { completed, failed, parked, published, unfinished, remaining, interrupted, halted, seconds } = summary;
  const figures = [
    `${completed.length} completed`,
    failed.length > 0 && counted(failed.length, 'failed attempt'),
    parked.length > 0 && `${parked.length} parked`,
    remaining > 0 ? `${remaining} left` : 'nothing left',
  ];
  const title = `${interrupted || halted ? 'Stopped' : 'Finished'} after ${duration(seconds * 1000)}:`;
  const isLocked = ({ code }: Unfinished): boolean => code === 'PHASE_LOCKED';
  const isYours = ({ code, phase_id }: Unfinished): boolean =>
    code === 'REVIEW_REQUIRED' ||
    code === 'APPROVAL_REQUIRED' ||
    summary.blocked.includes(phase_id) ||
    published.includes(phase_id);
  const cost = usageLine(summary.usage);
  return `\n${paragraphs(
    `${colour.bold(title)} ${figures.filter(Boolean).join(', ')}.`,
    halted && `${colour.yellow(oneLine(halted.message))}\n${oneLine(halted.hint)}`,
    summary.unchecked && colour.yellow(oneLine(summary.unchecked)),
    landed(summary),
    leftovers('Waiting for you', unfinished.filter(isYours)),
    summary.held.length > 0 &&
      section('Loosenings that wait for you', [...summary.held, ACCEPT_HINT].map(oneLine).join('\n')),
    leftovers('Locked', unfinished.filter(isLocked)),
    leftovers(
      'Held up',
      unfinished.filter((left) => !isYours(left) && !isLocked(left)),
    ),
    parked.length > 0 && `The next run picks up ${oneLine(some(parked))}, with the work so far.`,
    cost && `${colour.bold('Cost:')} ${cost}, as the agents reported it.`,
  )}`;
}
