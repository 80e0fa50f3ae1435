// The dashboard's view of what an agent printed.
import { z } from 'zod';
import { phaseId } from '../../core/arguments.js';
import { shorten } from '../../core/reply-size.js';
import { attemptOf } from '../../core/store/state.js';
import { Cache } from '../../model/collections.js';
import { statOf } from '../../platform/disk/paths.js';
import { maskSecrets, stripEscapes } from '../../platform/secrets/mask.js';
import { runLock } from '../../work/landing/job-progress.js';
import { defineOperation } from '../define-operation.js';
import { agentLog, LogLines, loggedAttempts } from './logs/log-file.js';
import { type LogItem, LogItems } from './logs/show-log.js';

const MOST = { items: 200, text: 2000, logs: 8 };

/** The end of a log. Each look reads only what was added since the one before. */
class Tail {
  items: LogItem[] = [];
  count = 0;
  readonly lines: LogLines;
  private readonly reader: LogItems;

  constructor(path: string, attempt: number) {
    this.lines = new LogLines(path);
    this.reader = new LogItems(attempt);
  }

  follow(): void {
    for (const line of this.lines.fresh()) {
      const fresh = this.reader.of(line);
      this.count += fresh.length;
      if (this.items.push(...fresh) > 2 * MOST.items) this.items = this.items.slice(-MOST.items);
    }
  }
}

const tails = new Cache<Tail>(MOST.logs);

function tailAt(path: string, attempt: number): Tail {
  const { size = 0, ino } = statOf(path) ?? {};
  const key = `${ino} ${path}`;
  const known = tails.get(key);
  const tail = known && known.lines.offset <= size ? known : new Tail(path, attempt);
  tails.set(key, tail);
  tail.follow();
  return tail;
}

function shown(item: LogItem): LogItem {
  return 'text' in item ? { ...item, text: shorten(maskSecrets(stripEscapes(item.text)), MOST.text) } : item;
}

export const boardLog = defineOperation({
  name: 'log',
  description: "The end of what run's agents printed in a phase's current attempt, or else its last.",
  readOnly: true,
  input: z.strictObject({ phase_id: phaseId }),
  whole: () => true,
  async run({ phase_id }, project): Promise<{ attempt?: number; live?: boolean; items: LogItem[]; earlier: number }> {
    const attempt = attemptOf(project.state.read(), phase_id)?.number ?? loggedAttempts(project, phase_id).at(-1);
    if (attempt === undefined) return { items: [], earlier: 0 };
    const tail = tailAt(agentLog(project, phase_id, attempt), attempt);
    const items = tail.items.slice(-MOST.items).map(shown);
    const live = runLock(project, phase_id).holder() !== undefined;
    return { attempt, live, items, earlier: tail.count - items.length };
  },
});
