import { join } from 'node:path';
import { z } from 'zod';
import type { Checkout } from '../git/checkout.js';
import { readIfThere, writeAtomically } from '../system/disk.js';
import { ifPossible } from '../system/if-possible.js';
import { text, texts } from './attempt/text.js';

const record = z.object({
  commands: texts,
  /** What it ran on. Missing from the moment that it, or its teardown, begins until it has passed. */
  commit: text.optional(),
  /** What its commands were told. */
  phase: text,
  slot: z.number(),
  /** The ignored files and folders that it made or changed. */
  made: texts,
  /** Not all that it made is in `made`, so the worktree needs it again before it serves another phase. */
  partial: z.boolean(),
  /** Those of `made` that began as copies, and a digest of the root's originals. */
  adapted: texts,
  originals: text,
  /** A digest of the worktree's own Git settings. */
  settings: text,
});

/** How `setup` ran in a worktree. It is kept in that worktree's Git directory, and so lasts exactly as long. */
export type SetupRecord = Readonly<z.output<typeof record>>;

/** For each path, what tells that it has been written. */
export type Stamps = Map<string, string>;

const [RECORD, INVENTORY] = ['phaseline-setup.json', 'phaseline-made.json'];

function jsonIn({ gitDir }: Checkout, name: string): unknown {
  const bytes = readIfThere(join(gitDir, name));
  return bytes && ifPossible(() => JSON.parse(String(bytes)));
}

export function setupOf(worktree: Checkout): SetupRecord | undefined {
  const json = jsonIn(worktree, RECORD);
  return json ? record.safeParse(json, { jitless: true }).data : undefined;
}

/** Everything in `made`, as `setup` left it. */
export function inventoryOf(worktree: Checkout): Stamps {
  return ifPossible(() => new Map(jsonIn(worktree, INVENTORY) as [string, string][])) ?? new Map();
}

export function noteInventory({ gitDir }: Checkout, scratch: string, inventory: Stamps): void {
  writeAtomically(join(gitDir, INVENTORY), JSON.stringify([...inventory]), { scratch });
}

export function noteSetup(worktree: Checkout, scratch: string, setup: SetupRecord, inventory?: Stamps): void {
  if (inventory) noteInventory(worktree, scratch, inventory);
  writeAtomically(join(worktree.gitDir, RECORD), JSON.stringify(setup), { scratch });
}
