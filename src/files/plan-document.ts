import type { Phase, Plan } from '../plan/phase.js';
import type { Problem } from '../plan/problem.js';
import { type GraphFault, haveSameGraph, validateGraph } from '../plan/validate.js';
import { indexBriefs } from './briefs.js';
import { checkSize, openControlText } from './control-text.js';
import type { Encoding } from './encoding.js';
import type { Block } from './front-matter-block.js';
import { type Note, toProblems } from './lines.js';
import { type Layout, PLAN_FILE, readLayout } from './plan-layout.js';

export interface PlanDocument extends Plan {
  readonly bytes: Buffer;
  /** What makes the plan invalid, in file order. */
  readonly problems: readonly Problem[];
  readonly warnings: readonly Problem[];
  /** False for a file of prose alone, or whose front matter has no `phases` key. */
  readonly hasPhaseList: boolean;
  /** The prose under the heading that names the phase. */
  brief(id: string): string | undefined;
}

/** A plan together with where each part of it stands in the text. */
export class ParsedPlan implements PlanDocument {
  readonly phases: readonly Phase[];
  readonly byId: ReadonlyMap<string, Phase>;
  readonly problems: readonly Problem[];
  readonly warnings: readonly Problem[];
  readonly hasPhaseList: boolean;
  readonly block: Block | undefined;
  readonly layout: Layout;
  readonly #faults: readonly GraphFault[];
  #briefs: ((id: string) => string | undefined) | undefined;

  constructor(
    readonly bytes: Buffer,
    readonly text: string,
    readonly encoding: Encoding,
    previous?: ParsedPlan,
  ) {
    checkSize(PLAN_FILE, bytes);
    this.block = openControlText(PLAN_FILE, text);
    this.layout = readLayout(text, this.block, previous?.layout, previous?.byId);
    this.hasPhaseList = this.layout.hasPhaseList;
    const phases: Phase[] = [];
    const byId = new Map<string, Phase>();
    for (const { phase } of this.layout.entries) {
      if (!phase) continue;
      phases.push(phase);
      if (!byId.has(phase.id)) byId.set(phase.id, phase);
    }
    this.phases = phases;
    this.byId = byId;
    this.#faults = previous && haveSameGraph(previous.phases, phases) ? previous.#faults : validateGraph(phases);
    this.problems = toProblems(PLAN_FILE, text, this.notes('problems').concat(this.graphNotes()));
    this.warnings = toProblems(PLAN_FILE, text, this.notes('warnings'));
  }

  brief(id: string): string | undefined {
    this.#briefs ??= indexBriefs(this.text, this.block?.bodyStart ?? 0, this);
    return this.#briefs(id);
  }

  private notes(kind: 'problems' | 'warnings'): Note[] {
    const { entries, starts } = this.layout;
    const notes = [...this.layout[kind]];
    entries.forEach((entry, index) => {
      for (const { offset, message } of entry[kind]) notes.push({ offset: offset + (starts[index] ?? 0), message });
    });
    return notes;
  }

  private graphNotes(): Note[] {
    if (this.#faults.length === 0) return [];
    const { entries, starts } = this.layout;
    const entryIndexes = entries.flatMap(({ phase }, index) => (phase ? [index] : []));
    return this.#faults.map(({ index, field, item, message }) => {
      const at = entryIndexes[index] as number;
      return { offset: (starts[at] ?? 0) + (entries[at]?.places[field]?.[item] ?? 0), message };
    });
  }
}
