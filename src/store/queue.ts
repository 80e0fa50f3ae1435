import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { isJsonObject, type JsonObject } from '../plan/json.js';
import { newId } from '../plan/names.js';
import { isAlive, makerOf, processName } from '../system/process-name.js';
import type { Layout } from './layout.js';
import { StoredFile } from './stored-file.js';

const ticketSchema = z.lazy(() =>
  z.object({
    format: z.literal(1),
    id: z.string(),
    phase: z.string(),
    /** In milliseconds, as is `checking.since`. */
    since: z.number(),
    /** `gathering`: it is about to wait, so a batch gives it a moment. */
    stage: z.enum(['gathering', 'waiting', 'landing']),
    /** Work that whoever has the slot may land. */
    offer: z.custom<JsonObject>(isJsonObject).optional(),
    /** The clone whose turn it waits for. */
    behind: z.string().optional(),
    checking: z
      .object({ phases: z.array(z.string()).readonly(), command: z.string(), since: z.number(), log: z.string() })
      .optional(),
  }),
);

/** One call's place in the queue. It counts for as long as its process lives, so nothing has to recover it. */
export type Ticket = z.output<typeof ticketSchema>;

function folderOf({ stateDir }: Layout): string {
  return join(stateDir, 'queue');
}

function namesIn(layout: Layout): string[] {
  return existsSync(folderOf(layout)) ? readdirSync(folderOf(layout)) : [];
}

function fileOf(layout: Layout, name: string): StoredFile<Ticket> {
  return new StoredFile(join(folderOf(layout), name), ticketSchema, '');
}

/** The tickets of this machine's live processes, oldest first. */
export function readTickets(layout: Layout): Ticket[] {
  return namesIn(layout)
    .filter((name) => name.endsWith('.json') && isAlive(makerOf(name) ?? ''))
    .flatMap((name) => fileOf(layout, name).read() ?? [])
    .sort((a, b) => a.since - b.since);
}

/** A ticket of this process. It reaches the disk with its first `show`. */
export class OwnTicket {
  readonly id = newId();
  private readonly since = Date.now();
  private readonly file: StoredFile<Ticket>;
  isShown = false;

  constructor(
    private readonly layout: Layout,
    private readonly phase: string,
  ) {
    this.file = fileOf(layout, `${processName()}.${this.id}.json`);
  }

  show(news: Omit<Ticket, 'format' | 'id' | 'phase' | 'since'>): void {
    const { layout, id, phase, since } = this;
    for (const name of this.isShown ? [] : namesIn(layout))
      if (isAlive(makerOf(name) ?? '') === false) rmSync(join(folderOf(layout), name), { force: true });
    this.file.write({ format: 1, id, phase, since, ...news });
    this.isShown = true;
  }

  remove(): void {
    if (this.isShown) this.file.remove();
    this.isShown = false;
  }
}
