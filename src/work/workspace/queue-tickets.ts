import { basename } from 'node:path';
import { z } from 'zod';
import type { Layout } from '../../core/store/layout.js';
import type { StoreFile } from '../../core/store/local-store.js';
import { isJsonObject, type JsonObject } from '../../model/json.js';
import { isAlive, makerOf, processName } from '../../platform/live-processes.js';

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
    /** The clone whose lease it waits for. */
    behind: z.string().optional(),
    checking: z
      .object({ phases: z.array(z.string()).readonly(), command: z.string(), since: z.number(), log: z.string() })
      .optional(),
  }),
);

/** One call's place in the merge queue. It counts for as long as its process lives, so nothing has to recover it. */
export type Ticket = z.output<typeof ticketSchema>;

/** Undefined for a process that cannot be seen from here. */
const isMakerAlive = (name: string): boolean | undefined => isAlive(makerOf(basename(name)) ?? '');

/** The tickets of this machine's live processes, oldest first. */
export function readTickets({ store }: Layout): Ticket[] {
  return store
    .list('queue')
    .filter((name) => name.endsWith('.json') && isMakerAlive(name))
    .flatMap((name) => store.json(name, ticketSchema).read() ?? [])
    .sort((a, b) => a.since - b.since);
}

export function removeDeadTickets({ store }: Layout): void {
  for (const name of store.list('queue')) if (isMakerAlive(name) === false) store.text(name).remove();
}

export function ticketFile({ store }: Layout, id: string): StoreFile<Ticket> {
  return store.json(`queue/${processName()}.${id}.json`, ticketSchema);
}
