/** Reads Oboe's items, and each of their values, as the phases of a review session. */
import { readsAsTyped } from '../../../files/plan/read-phase.js';
import { entriesOf, isJsonObject, type Json, type JsonObject } from '../../../model/json.js';
import { quoted } from '../../../model/names.js';
import {
  APPROVAL_MODES,
  APPROVAL_STATUSES,
  type Channel,
  PHASE_KEY_NAMES,
  type Phase,
  type PhaseFields,
  type PriorityFactors,
  phaseKey,
} from '../../../model/phase.js';
import { DEFAULT_FACTORS } from '../../../model/readiness.js';
import { Refusal } from '../../../model/refusal.js';
import { ITEM_STATUSES, type ItemStatus, itemIdIn } from '../../../model/review-session.js';
import { normaliseBoolean, normaliseStatus, phaseKeyName, speller } from '../../../model/spellings.js';

export const FACTORS = ['urgency', 'importance', 'effort', 'dependencies'] as const;

/** The key of an item that a spelling means. Any other key is the item's own. */
export const itemKey = speller([
  'id',
  'title',
  'description',
  'category',
  ...FACTORS,
  'status',
  'resolution',
  'skip_reason',
  'blocker',
  'blocked_at',
  'approval_status',
  'approval_mode',
  'approved_at',
  'approval_note',
  'priority_score',
  'depends_on',
  'file_scope',
  'parallel',
] as const);

/** The key in PLAN.md under which values are kept that would mean something else, or nothing, beside a phase's own. */
const KEPT = 'kept';

export function keptIn({ extra }: Phase): JsonObject {
  return isJsonObject(extra[KEPT]) ? extra[KEPT] : {};
}

/** Whether the key is a phase's alone. An item may share a lenient one that does not bear on what may land. */
export function isPhaseKey(key: string): boolean {
  const name = phaseKeyName(key);
  return name !== undefined && !(phaseKey(name).lenient && phaseKey(name).loosens === 'never');
}

/** Whether someone's own key can stand on a phase without becoming one of the phase's. */
export function isFreeKey(key: string): boolean {
  return !isPhaseKey(key) && key !== KEPT && /^\p{L}[^\p{C}]*$/u.test(key);
}

/** A phase with those of `fields` that have a value, and with someone's own keys. */
export function phaseWith(id: string, name: string, fields: JsonObject, own: readonly [string, Json][]): PhaseFields {
  const stands = ([key, value]: [string, Json]): boolean =>
    isFreeKey(key) && itemKey(key) === undefined && value !== null && (!phaseKeyName(key) || readsAsTyped(key, value));
  const given = [...entriesOf(fields).filter(([, value]) => value !== null), ...own.filter(stands)];
  const kept = own.filter((entry) => !stands(entry));
  return { id, name, ...Object.fromEntries(given), ...(kept.length > 0 && { [KEPT]: Object.fromEntries(kept) }) };
}

/** The own keys that `phaseWith` was given. */
export function ownKeysOf(phase: Phase): JsonObject {
  const { [KEPT]: kept, ...standing } = phase.extra;
  const lenient = PHASE_KEY_NAMES.filter((name) => phaseKey(name).lenient && phase[name] !== undefined);
  const shared = Object.fromEntries(lenient.map((name) => [name, phase[name]]));
  return isJsonObject(kept) ? { ...kept, ...shared, ...standing } : { ...shared, ...phase.extra };
}

export function badValue(key: string, value: unknown, wanted: string): Refusal {
  const shown = typeof value === 'string' ? quoted(value) : (JSON.stringify(value) ?? 'nothing').slice(0, 80);
  const message = `${key} must be ${wanted}, not ${shown}.`;
  return new Refusal('INVALID_ARGUMENT', message, 'Correct it and try again; PLAN.md is unchanged.');
}

/** Says where in the input a bad value is. */
export function within<T>(place: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    throw new Refusal(error.code, `${place}: ${error.message}`, error.hint, error.details);
  }
}

export function readWords(key: string, value: unknown): string {
  if (typeof value === 'object') throw badValue(key, value, 'text');
  return String(value);
}

export function readFactor(key: keyof PriorityFactors, value: unknown): number {
  const least = key === 'dependencies' ? 0 : 1;
  const number = typeof value === 'string' && /^\s*\+?\d+(\.0+)?\s*$/.test(value) ? Number(value) : value;
  if (typeof number === 'number' && Number.isInteger(number) && number >= least && number <= 5) return number;
  const aside = key === 'dependencies' ? ' (a score; what an item waits for is depends_on)' : '';
  throw badValue(key, value, `a whole number from ${least} to 5${aside}`);
}

/** The `priority` of a phase with these factors, without the defaults. */
export function priorityOf(factors: PriorityFactors): Json {
  const changed = FACTORS.filter((name) => factors[name] !== DEFAULT_FACTORS[name]);
  return changed.length > 0 ? Object.fromEntries(changed.map((name) => [name, factors[name]])) : null;
}

export function readChoice<T extends string>(key: string, value: unknown, names: readonly T[]): T {
  const name = typeof value === 'string' ? speller(names)(value) : undefined;
  if (name) return name;
  throw badValue(key, value, `one of ${names.join(', ')}`);
}

export function readItemStatus(key: string, value: unknown): ItemStatus {
  const status = typeof value === 'string' ? normaliseStatus(value) : undefined;
  return status && status !== 'failed' ? status : readChoice(key, value, ITEM_STATUSES);
}

/** A list of ids or paths; one value is a list of one. */
export function readList(key: string, value: unknown): string[] {
  return (Array.isArray(value) ? value : [value]).map((each) => readWords(key, each).trim()).filter(Boolean);
}

interface ItemContext {
  session: string;
  /** The ids of the phases that the session has already. */
  present: readonly string[];
  /** On whose word approvals that come with the items are recorded. */
  via: Channel;
  /** For an import, which must give back what it was given: blanks around a category, and an id as text. */
  verbatim?: boolean;
  /** Whether the plan has a phase with this id. */
  exists(id: string): boolean;
  /** Called for a `depends_on` that names nothing, which is then kept without effect. Without it, the plan refuses the item. */
  onLooseLink?(item: string): void;
}

type ItemKeys = { known: JsonObject; own: [string, Json][] };

/** Separates the keys that phaseline reads from those that it only keeps, such as an empty text where none is the default. */
function splitKeys(item: Json): ItemKeys {
  if (!isJsonObject(item)) throw badValue('An item', item, 'an object such as {"title": "Fix the login"}');
  const known: Record<string, Json> = {};
  const own: [string, Json][] = [];
  for (const [typed, value] of entriesOf(item)) {
    const key = itemKey(typed);
    const isText = key === 'description' || key === 'category';
    if (key === undefined || key in known) own.push([typed, value]);
    else if (value === null) own.push(...(isText ? [[key, value] as [string, Json]] : []));
    else if (value === '') own.push(...(key === 'description' ? [] : [[key, value] as [string, Json]]));
    else known[key] = value;
  }
  return { known, own };
}

/** Items without an id are numbered on from the highest one. */
function idsOf(items: readonly ItemKeys[], { session, present, exists }: ItemContext): string[] {
  const given = items.map(({ known }) => (known.id === undefined ? undefined : readWords('id', known.id).trim()));
  const taken = new Set(present.map((id) => String(itemIdIn(session, id))));
  for (const id of given.filter((each) => each !== undefined)) {
    if (taken.size < taken.add(id).size) continue;
    const message = `Duplicate item id: the session would have two items "${id}".`;
    throw new Refusal('INVALID_ARGUMENT', message, 'Leave id out of new items, and they are numbered for you.');
  }
  let last = [...taken].reduce((most, id) => (/^\d{1,15}$/.test(id) ? Math.max(most, Number(id)) : most), 0);
  const next = (): number => {
    do last++;
    while (exists(`${session}.${last}`));
    return last;
  };
  return given.map((id) => `${session}.${id ?? next()}`);
}

function plainBlocker(blocker: JsonObject): Json {
  const { summary, ...more } = blocker;
  return typeof summary === 'string' && summary && Object.keys(more).length === 0 ? summary : blocker;
}

export function readParallel(value: unknown): true | null {
  const parallel = normaliseBoolean(String(value));
  if (parallel === undefined) throw badValue('parallel', value, 'true or false');
  return parallel || null;
}

/** The phases that an item waits for, which it names by item id or by phase id. */
export function readLinks(value: unknown, session: string, exists: (id: string) => boolean): string[] {
  return readList('depends_on', value).map((id) => (exists(`${session}.${id}`) ? `${session}.${id}` : id));
}

function fieldsOf(id: string, { known, own }: ItemKeys, context: ItemContext): PhaseFields {
  const { session, exists, verbatim, onLooseLink } = context;
  const textIn = (key: string): string | null => (known[key] === undefined ? null : readWords(key, known[key]));
  const factors = { ...DEFAULT_FACTORS };
  for (const name of FACTORS) factors[name] = readFactor(name, known[name] ?? factors[name]);
  const status = readItemStatus('status', known.status ?? 'pending');
  const category = verbatim ? textIn('category') : textIn('category')?.trim() || null;
  const links = readLinks(known.depends_on ?? [], session, exists);
  const scope = readList('file_scope', known.file_scope ?? []);
  const loose = onLooseLink !== undefined && !links.every(exists);
  if (loose) onLooseLink(id);
  const kept = [...own];
  if (loose) kept.push(['depends_on', known.depends_on as Json]);
  if (typeof known.id === 'string' && typeof itemIdIn(session, id) === 'number' && verbatim)
    kept.push(['id', known.id]);
  const title = textIn('title') ?? own.find(([key, value]) => key === 'name' && typeof value === 'string')?.[1];
  const fields: JsonObject = {
    parent: session,
    status: status === 'pending' ? null : status,
    description: textIn('description'),
    category: category === 'General' ? null : category,
    priority: priorityOf(factors),
    depends_on: links.length > 0 && !loose ? links : null,
    file_scope: scope.length > 0 ? scope : null,
    parallel: readParallel(known.parallel ?? false),
    resolution: textIn('resolution'),
    skip_reason: textIn('skip_reason'),
    blocker: isJsonObject(known.blocker) ? plainBlocker(known.blocker) : textIn('blocker'),
    blocked_at: textIn('blocked_at'),
  };
  const approval = readChoice('approval_status', known.approval_status ?? 'unreviewed', APPROVAL_STATUSES);
  const mode = readChoice('approval_mode', known.approval_mode ?? 'immediate', APPROVAL_MODES);
  const decision = {
    approval_status: approval === 'unreviewed' ? null : approval,
    approval_mode: mode === 'delayed' ? mode : null,
    approval_note: textIn('approval_note'),
    approved_at: textIn('approved_at'),
    approved_via: approval === 'unreviewed' ? null : context.via,
  };
  const name = String(title ?? '').trim() ? String(title) : `Item ${itemIdIn(session, id)}`;
  return phaseWith(id, name, { ...fields, ...decision }, kept);
}

/** Items as phases of a session, without defaults. No key of an item can become a rule, a count or a link upwards. */
export function readItems(items: readonly Json[], context: ItemContext): PhaseFields[] {
  const place = (index: number): string => `Item ${index + 1} of ${items.length}`;
  const sorted = items.map((item, index) => within(place(index), () => splitKeys(item)));
  const ids = idsOf(sorted, context);
  const fresh = new Set(ids);
  const exists = (id: string): boolean => fresh.has(id) || context.exists(id);
  return sorted.map((item, index) =>
    within(place(index), () => fieldsOf(ids[index] as string, item, { ...context, exists })),
  );
}
