import { join, resolve } from 'node:path';
import { z } from 'zod';
import { baseOf } from '../../core/base-branch.js';
import type { Call } from '../../core/call.js';
import type { Project } from '../../core/project.js';
import { mergeOf } from '../../core/store/changes.js';
import { type ControlKind, FILE_NAMES } from '../../core/store/control-files.js';
import { realPath } from '../../core/store/layout.js';
import { runningAttempts } from '../../core/store/state.js';
import { missingFiles, withNewRules } from '../../core/templates.js';
import type { Transaction } from '../../core/transaction.js';
import { transact } from '../../core/transaction.js';
import { load, readProject, type View } from '../../core/view.js';
import { readFrontMatter } from '../../files/front-matter/read.js';
import type { SpecDocument } from '../../files/spec/spec-file.js';
import { shortList } from '../../model/names.js';
import { decodeText, encodeText, unicodeText } from '../../model/text/encoding.js';
import { followLinks, readIfThere, sameBytes, writeAtomically } from '../../platform/disk/disk.js';
import { readStatus } from '../../platform/git/status.js';
import type { Folder } from '../../toolchains/folder.js';
import { pathsOutside } from '../../toolchains/toolchains.js';
import { defineOperation } from '../define-operation.js';
import { CONVERSION_STEP, convertPlan } from '../imports/import.js';
import { CLIENT_NAMES, withInstructions } from './clients/clients.js';
import { type ClientChanges, connectedClients, planChanges } from './clients/connect.js';
import { checkMissingRules, checkPrograms, checkTestRunners } from './doctor/checks.js';
import { type ProposedRules, proposeRules } from './propose/checks.js';

const CONNECT_STEP = `Connect your agent: phaseline init --client ${CLIENT_NAMES[0]} (or ${CLIENT_NAMES.slice(1).join(', ')})`;
const ORDER = ['spec', 'plan', 'log'] as const;

/** A blank file with no good copy behind it was only ever a placeholder. */
async function fillPlaceholders(project: Project, call: Call, proposal: ProposedRules): Promise<void> {
  const { found, documents } = (await load(project, call)).reading;
  const templates = missingFiles(project, documents, proposal);
  for (const kind of ['spec', 'plan'] as const) {
    const [bytes, template, path] = [found[kind], templates[kind], followLinks(project.files.pathOf(kind))];
    if (!bytes || !template || unicodeText(bytes)?.trim() !== '') continue;
    const unchanged = (): boolean => sameBytes(readIfThere(path), bytes);
    writeAtomically(path, Buffer.from(template, 'base64'), { durable: true, unchanged });
  }
}

/** A SPEC.md of prose alone, with the rules above it. One that has front matter is as its owner wants it. */
function withRules({ bytes }: SpecDocument, proposal: ProposedRules): Buffer | undefined {
  const { text, encoding } = decodeText('SPEC.md', bytes);
  if (Object.keys(proposal).length === 0 || readFrontMatter('SPEC.md', text).bodyStart > 0) return undefined;
  return encodeText(withNewRules(text, proposal), encoding);
}

async function addWhatIsMissing(tx: Transaction, proposal: ProposedRules): Promise<undefined> {
  const { spec, log } = tx.loaded.reading.documents;
  // Each goes in as a merge, so that an editor's save at the same moment survives.
  const amend = (kind: ControlKind, bytes: Buffer | undefined): void =>
    bytes && tx.apply(mergeOf(kind, tx.draft.documents[kind]?.bytes, bytes, 'the template'));
  const fresh = missingFiles(tx.project, {}, proposal).spec;
  amend('spec', spec ? withRules(spec, proposal) : Buffer.from(fresh ?? '', 'base64'));
  amend('log', log && withInstructions(log));
}

async function notesOn(project: Project, { rules }: View, proposal: ProposedRules, folder: Folder): Promise<string[]> {
  const findings = [...checkPrograms(folder, rules), ...checkTestRunners(project, rules)];
  findings.push(...(await checkMissingRules(project, rules)));
  const here = realPath(project.options.cwd ?? process.cwd());
  const isBelowRoot = here !== project.root && !project.options.root && !process.env.PHASELINE_ROOT;
  const quoted = (command: string): string => (/^[\w ./-]+$/.test(command) ? command : JSON.stringify(command));
  const line = `verify: [${(proposal.verify ?? ['your test command']).map(quoted).join(', ')}]`;
  const outside = rules.checks === 'clean' ? pathsOutside(folder) : [];
  return [
    isBelowRoot &&
      `The project is ${project.root}. To make this folder a project of its own, run: phaseline init --root .`,
    rules.verify.length === 0 && `Nothing checks a phase before it lands. In the front matter of SPEC.md, set: ${line}`,
    outside.length > 0 &&
      `The checks run in a clean checkout, which lacks ${shortList(outside)}. If they need that, have setup provide it, or set in SPEC.md: checks: workspace`,
    ...findings.map(({ message, fix }) => `${message} ${fix}`),
  ].filter((note) => note !== false);
}

/** What must happen in Git before the first phase can start. */
async function gitSteps(project: Project, view: View, clientChanges: ClientChanges): Promise<string[]> {
  const { checkout, layout } = project;
  if (!(await checkout.resolve('HEAD')))
    return ['Make the first commit, for phases to branch from: git add -A && git commit -m "Initial commit"'];
  if (runningAttempts(view.state).length > 0) return [];
  const isControl = layout.controlTest();
  const changed = (await readStatus(checkout)).entries.map(({ path }) => path);
  const configs = [...clientChanges.files].filter(([path]) => changed.includes(layout.prefix + path));
  const ours = [...changed.filter(isControl).map(layout.fromTop), ...configs.map(([path]) => path)];
  const others = changed.map(layout.fromTop).filter((path) => !ours.includes(path));
  const steps: string[] = [];
  if (ours.length > 0) {
    const why = configs.length > 0 ? ', since a phase starts from a clean tree' : '';
    const where = resolve(project.options.cwd ?? '.') === project.root ? '' : ` (in ${project.root})`;
    steps.push(`Commit the set-up${where}${why}: git add ${ours.join(' ')} && git commit -m "Set up phaseline"`);
  }
  const personal = configs.flatMap(([path, { personal, before }]) => (personal && !before ? path : []));
  const advice = 'In a shared repository, list the file in .git/info/exclude instead.';
  if (personal.length > 0) steps.push(`The path in ${shortList(personal)} is this machine's. ${advice}`);
  if (others.length > 0)
    steps.push(`Commit or ignore your other changes, or start will refuse: ${shortList(others, 5)}`);
  const [base, branch] = [await baseOf(project, view), await checkout.branch()];
  const orElse = branch ? ', or set "base_branch: HEAD" in SPEC.md to land on whichever branch you are on' : '';
  if (branch !== base) steps.push(`Phases start from ${base}: switch to it${orElse}.`);
  return steps;
}

function planStep({ plan }: View): string {
  if (!plan.hasPhaseList) return CONVERSION_STEP;
  if (plan.phases.length > 0)
    return 'Ask your agent to work the next phase, and follow along: phaseline status --watch';
  return 'Ask your agent to plan SPEC.md, or add a phase yourself: phaseline add first "My first phase"';
}

type FileOutcome = { path: string; action: 'created' | 'updated' | 'kept'; detail?: string };

function outcomeOf(path: string, before: Buffer | undefined, after: Buffer | undefined): FileOutcome {
  if (!before) return { path, action: 'created' };
  return { path, action: sameBytes(before, after) ? 'kept' : 'updated' };
}

export const init = defineOperation({
  name: 'init',
  description: 'Add what is missing of SPEC.md, PLAN.md and AGENTS.md, and connect MCP clients.',
  idempotent: true,
  input: z.strictObject({
    clients: z.array(z.string()).optional().describe(CLIENT_NAMES.join(', ')),
    guard: z.boolean().optional().describe('Install the hook that keeps agents off the base'),
    convert: z.boolean().optional().describe('Give a PLAN.md of prose its list of phases'),
  }),
  async run({ clients = [], guard = false, convert }, project, call) {
    const clientChanges = planChanges(project, clients, guard);
    const { rules: proposal, left_out, folder } = await proposeRules(project);
    const bytesOf = (kind: ControlKind): Buffer | undefined => readIfThere(project.files.pathOf(kind));
    const before = ORDER.map(bytesOf);
    await fillPlaceholders(project, call, proposal);
    await transact(project, call, (tx) => addWhatIsMissing(tx, proposal), { create: true, inHistory: false });
    const converted = convert ? await convertPlan(project, call) : [];
    for (const [file, { before, after }] of clientChanges.files)
      if (after && !sameBytes(before, after))
        writeAtomically(followLinks(join(project.root, file)), after, { durable: true });

    const view = await readProject(project, call);
    const files = ORDER.map((kind, at) => outcomeOf(FILE_NAMES[kind], before[at], bytesOf(kind)));
    const configs = [...clientChanges.files].map(([path, { before, after, details }]) => ({
      ...outcomeOf(path, before, after),
      detail: details.join('; '),
    }));
    const connected = connectedClients(project).length > 0;
    const { verify, setup = [], copy, shared_files } = view.rules;
    return {
      root: project.root,
      files: [...files, ...configs],
      // The rules now in force.
      verify,
      setup,
      copy,
      shared_files,
      // What was found, and not proposed.
      left_out: left_out.filter(({ command }) => !verify.includes(command)),
      notes: [...converted, ...(await notesOn(project, view, proposal, folder)), ...clientChanges.notes],
      next: [
        ...(connected ? [] : [CONNECT_STEP]),
        ...(await gitSteps(project, view, clientChanges)),
        ...(verify.length > 0 ? ['See that the checks pass, and catch broken code: phaseline doctor --checks'] : []),
        planStep(view),
      ],
    };
  },
});
