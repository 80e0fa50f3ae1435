/** Reads a title such as "Phase 3: Search (done)": its number, its name and its status. */
import type { Status } from '../../../model/phase.js';
import { knownStatus } from '../draft/draft.js';
import { plainTitle, statedDependencies } from './outline.js';

/** What a title such as "Phase 7.1: Billing" is made of. `key` is the same for 07.1 and 7.1. */
export type PhaseTitle = { word: string; number: string; key: string; name: string };

const WORD = 'phase|step|stage|milestone|sprint|task|week|day|fase|etapa|étape|этап|фаза|阶段|フェーズ';
const SPELLED = 'zero|one|two|three|four|five|six|seven|eight|nine|ten';
const DIGITS = '\\d+(?:\\.\\d+)*[a-z]?';
const NUMBER = `[a-z]?${DIGITS}|(?<= )(?:[IVX]+|[A-Z]|${SPELLED})(?!\\p{L})`;
const STATE = 'done|completed?|finished|shipped|in[ -]progress|wip|deferred|on hold|blocked|skipped|cancell?ed|dropped';
const SIGNS = '[^\\p{L}\\p{N}]*';
/** A tag may come first, as in "[Backend] Phase 1" or "DONE: Phase 1", and so may a section's number. */
const TAG = `(?:\\[[\\p{L} -]{1,20}\\]|\\([\\p{L} -]{1,20}\\)|:[a-z_]+:|(?:${STATE}|to ?do)(?=\\**(?::| [–—|-])))`;
const BEFORE = `${SIGNS}(?:${TAG}${SIGNS})??(?:\\d[\\d.]*\\)? +${SIGNS})?(?:optional +)?`;
const TITLE = new RegExp(`^${BEFORE}(?:(${WORD})[ #-]*(${NUMBER})|(M${DIGITS}))[*\\s:：.)|–—-]*(.*)`, 'isu');

const TICK = /[✅✔✓☑]|:(?:white|heavy)_check_mark:/u;
const DATE = '(?:[\\s,:(–—-]*(?:on |in )?(?:[a-z]{3,9}\\.? )?\\d[\\w\\s,./-]{0,24}\\)?)?';
/** A state is set off from the name, since "Phase 3: Mark as done" has none. */
const STATE_AT_END = new RegExp(
  `(?:[*_\`]{0,2}[([](?:status: )?|[✅✔✓☑🚧]\\ufe0f?|\\s[–—|-])[\\s*_]*(${STATE})${DATE}[\\s*_\`)\\]!.✅✔✓\\ufe0f]*$`,
  'iu',
);
const STATE_IN_CAPITALS = /(?:(?<=\p{Ll}\W* )|(?<=\p{L}): )(DONE|COMPLETED?)\W*$/u;
const BRACKETED = `[*_\`]{0,2}[([](?:${STATE})[)\\]][*_\`]{0,2}`;
/** A state may also stand before the name or before a last remark. In "API (done) and UI" it is that of a part. */
const STATE_WITHIN = new RegExp(
  `(?<=^|^\\W*\\w+ [\\d.]+:? )(?:${BRACKETED}|[–—|-] (?:${STATE})(?= [–—|-] ))|^(?:${STATE})(?::| [–—|-])|${BRACKETED}(?= \\([^()]*\\)$)`,
  'iu',
);
const BOX_AT_END = /\s[*`]{0,2}\[([ x~/])\][*`]{0,2}$/i;
const BOXES: Record<string, Status> = { x: 'completed', '~': 'in_progress', '/': 'in_progress' };
const PARTLY = /\b(partial(ly)?|partly|mostly|except|not|pending|remaining|in progress)\b|\b\d?\d ?%/i;

export function keyOf(number: string): string {
  return number.toLowerCase().replace(/\b0+(?=\d)/g, '');
}

export function labelOf({ word, key }: PhaseTitle): string {
  return `${word} ${key}`;
}

export function phaseTitleOf(text: string): PhaseTitle | undefined {
  const [, word = 'milestone', typed, short, name = ''] = TITLE.exec(text) ?? [];
  const number = typed ?? short;
  return number === undefined ? undefined : { word: word.toLowerCase(), number, key: keyOf(number), name };
}

/** What a Status cell or line says. What is done only in part is not done. */
export function statusInWords(text: string): Status | undefined {
  const state = new RegExp(`^[^\\p{L}\\p{N}]*(${STATE})\\b`, 'iu').exec(text)?.[1];
  const ticked = TICK.test(text) || /^\W*\[x\]/i.test(text);
  const status = state ? (knownStatus(state) ?? 'completed') : ticked ? 'completed' : undefined;
  return status === 'completed' && PARTLY.test(text) ? 'pending' : status;
}

function stateIn(title: string): RegExpExecArray | null {
  if (title.length > 1000) return null;
  return STATE_AT_END.exec(title) ?? STATE_IN_CAPITALS.exec(title) ?? STATE_WITHIN.exec(title);
}

export function statusInTitle(title: string): Status | undefined {
  const box = BOX_AT_END.exec(title)?.[1];
  if (box) return BOXES[box.toLowerCase()];
  const state = stateIn(title)?.[0];
  if (state !== undefined) return statusInWords(state.replace(/status:|_/gi, ''));
  const tick = title.search(TICK);
  if (tick < 0) return undefined;
  // When the name comes after the tick, its words say nothing of the state.
  const before = title.slice(0, tick);
  return /\p{L}/u.test(phaseTitleOf(before)?.name ?? before) ? statusInWords(title.slice(tick)) : 'completed';
}

export function withoutState(title: string): string {
  // The cut must not part a pair of `**`.
  const bare = title.replace(/^\*\*([^*]+)\*\*/, '$1').replace(BOX_AT_END, '');
  const { index = bare.length, 0: state = '' } = stateIn(bare) ?? {};
  return plainTitle(bare.slice(0, index).trimEnd() + bare.slice(index + state.length))
    .replace(/[✓☑]\ufe0f?|:(white|heavy)_check_mark:/gu, '')
    .replace(/[\s–—|-]{1,9}$/, '')
    .trim();
}

/** "Phase 3: Search — done, I think" may be done, and "Phase 3: Mark as done" is not. */
export function hintsAtDone(title: string): boolean {
  return /\b(DONE|COMPLETED?|SHIPPED)\b/.test(title) || /([([]|\s[–—|-] )[*_]*(done|completed|shipped)\b/i.test(title);
}

export function namesPhase(text: string): boolean {
  return new RegExp(`\\b(?:${WORD})s?[ #-]*\\d`, 'i').test(text);
}

/** The numbers in "Phases 1-3 (schema), Phase 5". `known` has the keys in the plan's order. */
export function phasesNamedIn(text: string, known: ReadonlyMap<string, number>): string[] {
  const words = `\\b(?:${WORD})s?\\b[ #-]*`;
  const list = keyOf(text)
    .replace(/\([^()]*\)|[*_`[\]]/g, '')
    .replace(/(^\s*(nothing|none|no)\b|\b(parallel|independent|not|blocks|before)\b).*/, '')
    .replace(new RegExp(`(?<=\\d ?(?:[–—-]|through|to) ?)${words}`, 'g'), '')
    .replace(new RegExp(words, 'g'), '; depends on ');
  return statedDependencies(`depends on ${list}`, new RegExp(`(?:[a-z]?${DIGITS}|[ivx]+|[a-z])\\b`), known);
}
