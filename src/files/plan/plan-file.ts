import { type GraphFault, haveSameGraph, validateGraph } from '../../model/dependencies.js';
import type { Phase, Plan } from '../../model/phase.js';
import type { Problem } from '../../model/refusal.js';
import { decodePart, type Encoding, encodeText, sizeOfPart } from '../../model/text/encoding.js';
import { type PlacedProblem, toProblems } from '../../model/text/lines.js';
import { checkSize, decodeControlFile, openControlText } from '../control-text.js';
import type { FrontMatterBlock } from '../front-matter/read.js';
import { type BriefSection, type Briefs, borrowedTitle, briefAt, indexBriefs } from './briefs.js';
import { detached, type PhaseList, PLAN_FILE, readPhaseList } from './phase-list.js';

/**
 * A plan together with where each part of it stands in the text. The prose is kept as bytes alone: it can be most of
 * the file, no edit touches it, and as a string it would take twice as much again.
 */
export class PlanDocument implements Plan {
  readonly phases: readonly Phase[];
  readonly byId: ReadonlyMap<string, Phase>;
  /** What makes the plan invalid, in file order. */
  readonly problems: readonly Problem[];
  readonly warnings: readonly Problem[];
  /** False for a file of prose alone, or whose front matter has no `phases` key. */
  readonly hasPhaseList: boolean;
  /** The text up to the end of the front matter; all of it when there is none. */
  readonly head: string;
  readonly block: FrontMatterBlock | undefined;
  readonly list: PhaseList;
  readonly #faults: readonly GraphFault[];
  readonly #prose: Buffer;
  #briefs: Briefs | undefined;

  /** `text` need not go beyond the front matter if the prose is that of a plan that was read. */
  constructor(
    readonly bytes: Buffer,
    text: string,
    readonly encoding: Encoding,
    previous?: PlanDocument,
  ) {
    checkSize(PLAN_FILE, bytes);
    this.block = openControlText(PLAN_FILE, text);
    const bodyStart = this.block?.bodyStart ?? text.length;
    this.head = bodyStart < text.length ? detached(text.slice(0, bodyStart)) : text;
    this.#prose = bytes.subarray(sizeOfPart((encoding.bom ? '\ufeff' : '') + this.head, encoding));
    this.list = readPhaseList(this.head, this.block, previous);
    this.hasPhaseList = this.list.hasPhaseList;
    const phases: Phase[] = [];
    const byId = new Map<string, Phase>();
    const [problems, warnings] = [[...this.list.problems], [...this.list.warnings]];
    const { entries, starts } = this.list;
    const inFile = (note: PlacedProblem, index: number) => ({ ...note, offset: note.offset + (starts[index] ?? 0) });
    entries.forEach((item, index) => {
      const { phase } = item;
      if (item.problems.length > 0) for (const note of item.problems) problems.push(inFile(note, index));
      if (item.warnings.length > 0) for (const note of item.warnings) warnings.push(inFile(note, index));
      if (!phase) return;
      phases.push(phase);
      if (!byId.has(phase.id)) byId.set(phase.id, phase);
    });
    this.phases = phases;
    this.byId = byId;
    this.#faults = previous && haveSameGraph(previous.phases, phases) ? previous.#faults : validateGraph(phases);
    this.problems = toProblems(PLAN_FILE, text, problems.concat(this.graphNotes()));
    this.warnings = toProblems(PLAN_FILE, text, warnings);
    if (previous && this.hasBriefsOf(previous)) this.#briefs = previous.#briefs;
  }

  /** All of the file. It is decoded each time. */
  get text(): string {
    return this.head + this.prose;
  }

  /** What follows the front matter. It is decoded each time. */
  get prose(): string {
    return decodePart(this.#prose, this.encoding);
  }

  withHead(head: string): PlanDocument {
    return new PlanDocument(Buffer.concat([encodeText(head, this.encoding), this.#prose]), head, this.encoding, this);
  }

  withProse(prose: string): PlanDocument {
    return new PlanDocument(encodeText(this.head + prose, this.encoding), this.head, this.encoding, this);
  }

  /** Where the heading that names the phase stands, and the prose under it. */
  section(id: string): BriefSection | undefined {
    this.#briefs ??= indexBriefs(this.#prose, this.encoding, this);
    return this.#briefs.get(id);
  }

  /** A section as it was typed, with its heading. */
  textOf({ heading, start, end }: BriefSection, prose: string): string {
    return prose.slice(heading.start, heading.next) + decodePart(this.#prose.subarray(start, end), this.encoding);
  }

  brief(id: string): string | undefined {
    return briefAt(this.#prose, this.encoding, this.section(id));
  }

  private hasBriefsOf(other: PlanDocument): boolean {
    if (!other.#briefs) return false;
    const isNamedAlike = (phase: Phase, at: number): boolean => {
      const was = other.phases[at];
      return phase.id === was?.id && phase.name === was.name && borrowedTitle(phase) === borrowedTitle(was);
    };
    const { phases } = this;
    return phases.length === other.phases.length && phases.every(isNamedAlike) && this.#prose.equals(other.#prose);
  }

  private graphNotes(): PlacedProblem[] {
    if (this.#faults.length === 0) return [];
    const { entries, starts } = this.list;
    const entryIndexes = entries.flatMap(({ phase }, index) => (phase ? [index] : []));
    return this.#faults.map(({ index, field, item, message }) => {
      const at = entryIndexes[index] as number;
      return { offset: (starts[at] ?? 0) + (entries[at]?.places[field]?.[item] ?? 0), message };
    });
  }
}

/**
 * Reads PLAN.md, parsing only the phases whose text is not in `previous`. Throws `Unreadable`, or a `Refusal` when a
 * limit is passed; what is readable but invalid is in `problems`.
 */
export function readPlan(bytes: Buffer, previous?: PlanDocument): PlanDocument {
  if (previous?.bytes.equals(bytes)) return previous;
  const { text, encoding } = decodeControlFile(PLAN_FILE, bytes);
  return new PlanDocument(bytes, text, encoding, previous);
}
