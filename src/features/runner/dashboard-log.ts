import { z } from 'zod';
import { phaseId } from '../../core/arguments.js';
import { shorten } from '../../core/reply-size.js';
import { attemptOf } from '../../core/store/state.js';
import { Cache } from '../../model/collections.js';
import { statOf } from '../../platform/disk/paths.js';
import { maskSecrets, stripEscapes } from '../../platform/secrets/mask.js';
import { runLock } from '../../work/landing/job-progress.js';
import { defineQuery } from '../define-operation.js';
import { agentLog, type LogItem, LogItems, LogLines, loggedAttempts } from './logs/show-log.js';

const MOST = { items: 200, text: 2000, logs: 8 };

/** The end of a log. Each look reads only what was added since the one before. */
type Tail = { lines: LogLines; reader: LogItems; items: LogItem[]; count: number };

const tails = new Cache<Tail>(MOST.logs);

function tailAt(path: string, attempt: number): Tail {
  const { size = 0, ino } = statOf(path) ?? {};
  let tail = tails.get(`${ino} ${path}`);
  if (!tail || tail.lines.offset > size)
    tail = { lines: new LogLines(path), reader: new LogItems(attempt), items: [], count: 0 };
  tails.set(`${ino} ${path}`, tail);
  for (const line of tail.lines.fresh()) {
    const fresh = tail.reader.of(line);
    tail.count += fresh.length;
    if (tail.items.push(...fresh) > 2 * MOST.items) tail.items = tail.items.slice(-MOST.items);
  }
  return tail;
}

function shown(item: LogItem): LogItem {
  return 'text' in item ? { ...item, text: shorten(maskSecrets(stripEscapes(item.text)), MOST.text) } : item;
}

export const boardLog = defineQuery({
  name: 'log',
  description: "The end of what run's agents printed in a phase's current attempt, or else its last.",
  input: z.strictObject({ phase_id: phaseId }),
  async run({ phase_id }, project): Promise<{ attempt?: number; live?: boolean; items: LogItem[]; earlier: number }> {
    const attempt = attemptOf(project.state.read(), phase_id)?.number ?? loggedAttempts(project, phase_id).at(-1);
    if (attempt === undefined) return { items: [], earlier: 0 };
    const tail = tailAt(agentLog(project, phase_id, attempt), attempt);
    const items = tail.items.slice(-MOST.items).map(shown);
    const live = runLock(project, phase_id).holder() !== undefined;
    return { attempt, live, items, earlier: tail.count - items.length };
  },
});
