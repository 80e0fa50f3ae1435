/** Reads Oboe's items as the phases of a review session. */

import { entriesOf, isJsonObject, type Json, type JsonObject } from '../../../model/json.js';
import { APPROVAL_MODES, APPROVAL_STATUSES, type Channel, type PhaseFields } from '../../../model/phase.js';
import { DEFAULT_FACTORS } from '../../../model/readiness.js';
import { Refusal } from '../../../model/refusal.js';
import { itemIdIn } from '../../../model/review-session.js';
import { normaliseBoolean } from '../../../model/spellings.js';
import {
  badValue,
  FACTORS,
  itemKey,
  ownFields,
  priorityOf,
  readChoice,
  readFactor,
  readItemStatus,
  readList,
  readWords,
  within,
} from './values.js';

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

function approvalOf(known: JsonObject, via: Channel): JsonObject {
  const status = readChoice('approval_status', known.approval_status ?? 'unreviewed', APPROVAL_STATUSES);
  const mode = readChoice('approval_mode', known.approval_mode ?? 'immediate', APPROVAL_MODES);
  const decided = status !== 'unreviewed';
  return {
    approval_status: decided ? status : null,
    approval_mode: mode === 'delayed' ? mode : null,
    approval_note: textIn(known, 'approval_note'),
    approved_at: textIn(known, 'approved_at'),
    approved_via: decided ? via : null,
  };
}

function textIn(known: JsonObject, key: string): string | null {
  return known[key] === undefined ? null : readWords(key, known[key]);
}

function blockerIn(known: JsonObject): Json {
  const { blocker } = known;
  if (!isJsonObject(blocker)) return textIn(known, 'blocker');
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
  const factors = { ...DEFAULT_FACTORS };
  for (const name of FACTORS) factors[name] = readFactor(name, known[name] ?? factors[name]);
  const status = readItemStatus('status', known.status ?? 'pending');
  const category = verbatim ? textIn(known, 'category') : textIn(known, 'category')?.trim() || null;
  const links = readLinks(known.depends_on ?? [], session, exists);
  const scope = readList('file_scope', known.file_scope ?? []);
  const loose = onLooseLink !== undefined && !links.every(exists);
  if (loose) onLooseLink(id);
  const kept = [...own];
  if (loose) kept.push(['depends_on', known.depends_on as Json]);
  if (typeof known.id === 'string' && typeof itemIdIn(session, id) === 'number' && verbatim)
    kept.push(['id', known.id]);
  const title = textIn(known, 'title') ?? own.find(([key, value]) => key === 'name' && typeof value === 'string')?.[1];
  const fields: JsonObject = {
    parent: session,
    status: status === 'pending' ? null : status,
    description: textIn(known, 'description'),
    category: category === 'General' ? null : category,
    priority: priorityOf(factors),
    depends_on: links.length > 0 && !loose ? links : null,
    file_scope: scope.length > 0 ? scope : null,
    parallel: readParallel(known.parallel ?? false),
    resolution: textIn(known, 'resolution'),
    skip_reason: textIn(known, 'skip_reason'),
    blocker: blockerIn(known),
    blocked_at: textIn(known, 'blocked_at'),
    ...approvalOf(known, context.via),
  };
  return {
    id,
    name: String(title ?? '').trim() ? String(title) : `Item ${itemIdIn(session, id)}`,
    ...Object.fromEntries(entriesOf(fields).filter(([, value]) => value !== null)),
    ...ownFields(kept),
  };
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
