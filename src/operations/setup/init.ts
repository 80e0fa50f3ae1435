import { join } from 'node:path';
import { z } from 'zod';
import type { Call } from '../../engine/call.js';
import type { Project } from '../../engine/project.js';
import { missingFiles } from '../../engine/templates.js';
import { transact } from '../../engine/transact.js';
import type { Transaction } from '../../engine/transaction.js';
import { load, readProject, type View } from '../../engine/view.js';
import { unicodeText } from '../../files/encoding.js';
import { HOOKS } from '../../formats/clients/hooks.js';
import { CLIENTS, type ClientName, clientNamed } from '../../formats/clients/index.js';
import { some } from '../../plan/names.js';
import { DEFAULT_RULES } from '../../plan/rules.js';
import { mergeOf } from '../../store/changes.js';
import { type Documents, FILE_NAMES, type Kind } from '../../store/control-files.js';
import { realPath } from '../../store/layout.js';
import { followLinks, readIfThere, sameBytes, writeAtomically } from '../../system/disk.js';
import type { Folder } from '../../toolchains/folder.js';
import { pathsOutside } from '../../toolchains/index.js';
import { defineOperation } from '../define.js';
import { CONVERSION_STEP, convertPlan } from '../plan/convert-plan.js';
import { withInstructions, withRules } from './additions.js';
import { gitSteps, programAdvice, recommendations, ruleAdvice, runnerAdvice } from './advice.js';
import { Connections, configOf, type FileOutcome } from './connect.js';
import { type Proposal, proposeRules } from './propose-rules.js';

const ORDER = ['spec', 'plan', 'log'] as const;

/** A blank file with no good copy behind it was only ever a placeholder. */
async function fillPlaceholders(project: Project, call: Call, proposal: Proposal): Promise<void> {
  const { found, documents } = (await load(project, call)).reading;
  const templates = missingFiles(project, documents, proposal);
  for (const kind of ['spec', 'plan'] as const) {
    const [bytes, template, path] = [found[kind], templates[kind], followLinks(project.files.pathOf(kind))];
    if (!bytes || !template || unicodeText(bytes)?.trim() !== '') continue;
    const unchanged = (): boolean => sameBytes(readIfThere(path), bytes);
    writeAtomically(path, Buffer.from(template, 'base64'), { durable: true, unchanged });
  }
}

/** Goes in as a merge, so that an editor's save at the same moment survives. */
function amend(tx: Transaction, kind: Kind, bytes: Buffer | undefined): void {
  if (bytes) tx.apply(mergeOf(kind, tx.draft.documents[kind]?.bytes, bytes, 'the template'));
}

function addWhatIsMissing(tx: Transaction, proposal: Proposal): undefined {
  const { spec, log }: Documents = tx.loaded.reading.documents;
  const fresh = missingFiles(tx.project, {}, proposal).spec;
  amend(tx, 'spec', spec ? withRules(spec, proposal) : Buffer.from(fresh ?? '', 'base64'));
  amend(tx, 'log', log && withInstructions(log));
}

async function notesOn(project: Project, { rules }: View, proposal: Proposal, folder: Folder): Promise<string[]> {
  const notes = [
    ...programAdvice(folder, rules),
    ...runnerAdvice(project, rules),
    ...ruleAdvice(project, rules),
    ...(await recommendations(project, rules)),
  ].map(({ message, fix }) => `${message} ${fix}`);
  const outside = rules.checks === 'clean' ? pathsOutside(folder) : [];
  if (outside.length > 0)
    notes.unshift(
      `The checks run in a clean checkout, which lacks ${some(outside)}. If they need that, have setup provide it, or set in SPEC.md: checks: workspace`,
    );
  if (rules.verify.length === 0) {
    const line = `verify: [${(proposal.verify ?? ['your test command']).map((command) => (/^[\w ./-]+$/.test(command) ? command : JSON.stringify(command))).join(', ')}]`;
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
  if (!plan.hasPhaseList) return CONVERSION_STEP;
  if (plan.phases.length > 0)
    return 'Ask your agent to work the next phase, and follow along: phaseline status --watch';
  return 'Ask your agent to plan SPEC.md, or add a phase yourself: phaseline add first "My first phase"';
}

function connectedClients(project: Project): ClientName[] {
  const names = Object.keys(CLIENTS) as ClientName[];
  return names.filter((name) => readIfThere(join(project.root, configOf(project, name)))?.includes('phaseline'));
}

/** The guard is for the clients that are named, or else those that are connected, or else all that take it. */
function planConnections(project: Project, named: string[], guard: boolean): Connections {
  const clients = [...new Set(named.map(clientNamed))];
  const connections = new Connections(project, project.rulesOnDisk() ?? DEFAULT_RULES);
  for (const client of clients) connections.connect(client);
  const choices = guard ? [clients, connectedClients(project), Object.keys(HOOKS) as ClientName[]] : [];
  for (const client of choices.find((names) => names.length > 0) ?? []) connections.guard(client);
  return connections;
}

export const init = defineOperation({
  name: 'init',
  description: 'Add what is missing of SPEC.md, PLAN.md and AGENTS.md, and connect MCP clients.',
  idempotent: true,
  input: z.strictObject({
    clients: z.array(z.string()).optional().describe(Object.keys(CLIENTS).join(', ')),
    guard: z.boolean().optional().describe('Install the hook that keeps agents off the base'),
    convert: z.boolean().optional().describe('Give a PLAN.md of prose its list of phases'),
  }),
  async run({ clients = [], guard = false, convert }, project, call) {
    const connections = planConnections(project, clients, guard);
    const { rules: proposal, left_out, folder } = await proposeRules(project);
    const bytesOf = (kind: Kind): Buffer | undefined => readIfThere(project.files.pathOf(kind));
    const before = ORDER.map(bytesOf);
    await fillPlaceholders(project, call, proposal);
    await transact(project, call, async (tx) => addWhatIsMissing(tx, proposal), { create: true, turn: false });
    const converted = convert ? await convertPlan(project, call) : [];
    connections.write();

    const view = await readProject(project, call);
    const files = ORDER.map((kind, at): FileOutcome => {
      const action = !before[at] ? 'created' : sameBytes(before[at], bytesOf(kind)) ? 'kept' : 'updated';
      return { path: FILE_NAMES[kind], action };
    });
    const connected = connectedClients(project).length > 0;
    const { verify, setup = [], copy, shared_files } = view.rules;
    return {
      root: project.root,
      files: [...files, ...connections.files.map(({ path, action, detail }) => ({ path, action, detail }))],
      // The rules now in force.
      verify,
      setup,
      copy,
      shared_files,
      // What was found, and not proposed.
      left_out: left_out.filter(({ command }) => !verify.includes(command)),
      notes: [...converted, ...(await notesOn(project, view, proposal, folder)), ...connections.notes],
      next: [
        ...(connected
          ? []
          : ['Connect your agent: phaseline init --client claude (or codex, gemini, opencode, cursor, vscode)']),
        ...(await gitSteps(project, view, connections)),
        ...(verify.length > 0 ? ['See that the checks pass, and catch broken code: phaseline doctor --checks'] : []),
        planStep(view),
      ],
    };
  },
});
