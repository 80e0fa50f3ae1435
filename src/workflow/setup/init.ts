import { z } from 'zod';
import { decodeText } from '../../files/encoding.js';
import { CLIENTS, clientNamed } from '../../formats/clients/index.js';
import type { Encoded } from '../../store/changes.js';
import { type Documents, FILE_NAMES, type Kind } from '../../store/control-files.js';
import { followLinks, readIfThere, sameBytes, writeAtomically } from '../../store/disk.js';
import { realPath } from '../../store/layout.js';
import type { Call } from '../call/call.js';
import { defineOperation } from '../call/operation.js';
import type { Project } from '../project/project.js';
import { missingFiles } from '../project/templates.js';
import { transact } from '../project/transact.js';
import type { Transaction } from '../project/transaction.js';
import { look, readProject, type View } from '../project/view.js';
import { type Proposal, proposeRules, withInstructions, withRules } from './additions.js';
import { gitSteps, runnerAdvice } from './advice.js';
import { type FileOutcome, planConnection } from './connect.js';

export type Initialised = {
  root: string;
  files: FileOutcome[];
  /** The rules now in force. */
  verify: readonly string[];
  setup: readonly string[];
  shared_files: readonly string[];
  notes: string[];
  next: string[];
};

const ORDER = ['spec', 'plan', 'log'] as const;

/** A blank file with no good copy behind it was only ever a placeholder. */
async function fillPlaceholders(project: Project, call: Call, proposal: Proposal): Promise<void> {
  const { found, documents } = (await look(project, call)).reading;
  const templates = missingFiles(project, documents, proposal);
  for (const kind of ['spec', 'plan'] as const) {
    const [bytes, template, path] = [found[kind], templates[kind], followLinks(project.files.pathOf(kind))];
    if (!bytes || !template || decodeText(bytes).text.trim() !== '') continue;
    const unchanged = (): boolean => sameBytes(readIfThere(path), bytes);
    writeAtomically(path, Buffer.from(template, 'base64'), { durable: true, unchanged });
  }
}

/** Goes in as a merge, so that an editor's save at the same moment survives. */
function amend(tx: Transaction, kind: Kind, bytes: Buffer | undefined): void {
  if (!bytes) return;
  const side = (text: Buffer | undefined): Encoded => ({ [kind]: text?.toString('base64') });
  const sides = { ancestor: side(tx.draft.documents[kind]?.bytes), theirs: side(bytes) };
  tx.apply({ incoming: { ...sides, archives: {}, archived: [], source: 'the template' } });
}

function addWhatIsMissing(tx: Transaction, proposal: Proposal): void {
  const { spec, log }: Documents = tx.sighting.reading.documents;
  const fresh = missingFiles(tx.project, {}, proposal).spec;
  amend(tx, 'spec', spec ? withRules(spec, proposal) : Buffer.from(fresh ?? '', 'base64'));
  amend(tx, 'log', log && withInstructions(log));
}

function notesOn(project: Project, { rules }: View, proposal: Proposal): string[] {
  const notes = runnerAdvice(project, rules).map(({ message, fix }) => `${message} ${fix}`);
  if (rules.verify.length === 0) {
    const line = `verify: [${proposal.verify?.[0] ?? 'your test command'}]`;
    notes.unshift(`Nothing checks a phase before it lands. In the front matter of SPEC.md, set: ${line}`);
  }
  const here = realPath(project.options.cwd ?? process.cwd());
  if (here !== project.root && !project.options.root && !process.env.PHASELINE_ROOT) {
    notes.unshift(
      `The project is ${project.root}. To make this folder a project of its own, run: phaseline init --root .`,
    );
  }
  return notes;
}

function planStep({ plan }: View): string {
  if (!plan.hasPhaseList)
    return 'PLAN.md has no list of phases. See what its text would give: phaseline import PLAN.md --dry-run';
  if (plan.phases.length > 0)
    return 'Ask your agent to work the next phase, and follow along: phaseline status --watch';
  return 'Ask your agent to plan SPEC.md, or add a phase yourself: phaseline add first "My first phase"';
}

export const init = defineOperation({
  name: 'init',
  description: 'Add what is missing of SPEC.md, PLAN.md and AGENTS.md, and connect MCP clients.',
  idempotent: true,
  input: z.strictObject({ clients: z.array(z.string()).optional().describe(Object.keys(CLIENTS).join(', ')) }),
  async run({ clients = [] }, project, call): Promise<Initialised> {
    const connections = [...new Set(clients.map(clientNamed))].map((client) => planConnection(project, client));
    const proposal = proposeRules(project.root);
    const bytesOf = (kind: Kind): Buffer | undefined => readIfThere(project.files.pathOf(kind));
    const before = ORDER.map(bytesOf);
    await fillPlaceholders(project, call, proposal);
    const body = async (tx: Transaction): Promise<Record<string, never>> => {
      addWhatIsMissing(tx, proposal);
      return {};
    };
    await transact(project, call, body, { create: true, turn: false });
    for (const connection of connections) connection.write();

    const view = await readProject(project, call);
    const files = ORDER.map((kind, at): FileOutcome => {
      const action = !before[at] ? 'created' : sameBytes(before[at], bytesOf(kind)) ? 'kept' : 'updated';
      return { path: FILE_NAMES[kind], action };
    });
    const connected = Object.values(CLIENTS).some(({ file }) =>
      readIfThere(`${project.root}/${file}`)?.includes('phaseline'),
    );
    const { verify, setup, shared_files } = view.rules;
    return {
      root: project.root,
      files: [...files, ...connections.map(({ file }) => file)],
      verify,
      setup,
      shared_files,
      notes: [...notesOn(project, view, proposal), ...connections.flatMap(({ notes }) => notes)],
      next: [
        ...(connected ? [] : ['Connect your agent: phaseline init --client claude (or cursor, vscode, codex, gemini)']),
        ...(await gitSteps(project, view, connections)),
        planStep(view),
      ],
    };
  },
});
