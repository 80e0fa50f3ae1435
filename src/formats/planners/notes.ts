import type { PhaseFields } from '../../plan/phase.js';
import { abridged, oneLine } from './wording.js';

const MAX_EXAMPLES = 10;

/** What an import changed or left out: one sentence per kind, however many tasks it concerns. */
export class ImportNotes {
  private readonly kinds = new Map<string, Set<string>>();

  add(kind: string, example: string): void {
    this.kinds.set(kind, (this.kinds.get(kind) ?? new Set<string>()).add(abridged(oneLine(example), 200)));
  }

  withdraw(kind: string): void {
    this.kinds.delete(kind);
  }

  sentences(): string[] {
    return [...this.kinds].map(([kind, examples]) => {
      const more = examples.size > MAX_EXAMPLES ? `; and ${examples.size - MAX_EXAMPLES} more` : '';
      return `${kind}: ${[...examples].slice(0, MAX_EXAMPLES).join('; ')}${more}.`;
    });
  }
}

/** What an import would do to a plan. */
export type Reconciled = {
  add: PhaseFields[];
  /** The ids, as the plan has them, of the imported phases that are there already. */
  present: string[];
  notes: string[];
};
