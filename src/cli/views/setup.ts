import type { Reply } from '../../engine/operation.js';
import { type Diagnosis, doctor } from '../../operations/setup/doctor/doctor.js';
import { init } from '../../operations/setup/init.js';
import { counted, paragraphs } from '../../plan/names.js';
import type { Actions } from '../actions.js';
import { section, table } from '../columns.js';
import { offerConversion } from '../offer-conversion.js';
import { projectOptions } from '../program.js';
import { printReply, runOperation, wordingFor } from '../run-operation.js';
import { colour, oneLine, plain } from '../terminal.js';

const PURPOSES: Record<string, string> = {
  'SPEC.md': 'what to build, and the rules',
  'PLAN.md': 'the phases',
  'AGENTS.md': 'how agents work here, and the audit log',
};

function renderInit({ root, files, verify, setup, shared_files, notes, next }: Reply<typeof init>): string {
  const rows = files.map(({ path, action, detail }) => [
    { text: action, paint: action === 'kept' ? colour.dim : colour.green },
    path,
    { text: oneLine(detail ?? PURPOSES[path]), paint: colour.dim },
  ]);
  const rules = Object.entries({ verify, setup, shared_files })
    .filter(([, values]) => values.length > 0)
    .map(([key, values]) => [key, oneLine(values.join(', '))]);
  const bullets = (lines: string[]): string => lines.map((line) => `- ${oneLine(line)}`).join('\n');
  return paragraphs(
    section(`phaseline in ${oneLine(root)}`, table(rows).join('\n')),
    section('Rules in SPEC.md', table(rules).join('\n')),
    section('Good to know', bullets(notes)),
    section('Next', bullets(next)),
  );
}

const MARKS = { ok: colour.green('✓'), note: colour.cyan('i'), warning: colour.yellow('!'), error: colour.red('✗') };

function renderDiagnosis({ findings }: Diagnosis): string {
  const width = Math.max(...findings.map(({ check }) => check.length));
  const below = `\n${' '.repeat(width + 4)}`;
  const lines = findings.map(({ check, level, message, fix, fixed }) => {
    const then = fixed ? colour.green('fixed') : fix && `${colour.cyan('fix:')} ${plain(fix)}`;
    const text = [...plain(message).split('\n'), ...(then ? [then] : [])].join(below);
    return `${MARKS[fixed ? 'ok' : level]} ${check.padEnd(width)}  ${text}`;
  });
  const problems = findings.filter(({ level, fixed }) => !fixed && (level === 'error' || level === 'warning'));
  const fixable = problems.filter((finding) => finding.fixable).length;
  const offer = fixable > 0 ? ` phaseline doctor --fix mends ${fixable}, and cannot lose anything.` : '';
  return paragraphs(
    lines.join('\n'),
    problems.length > 0 ? `${counted(problems.length, 'problem')}.${offer}` : 'No problems.',
  );
}

export const ACTIONS = {
  async init(command, { client, guard, convert }) {
    const args = { clients: client, guard, convert: convert ?? (await offerConversion(command)) };
    await runOperation(command, init, args, renderInit);
  },
  async doctor(command, flags) {
    const diagnosis = await doctor(projectOptions(command), { ...flags, wording: wordingFor(command) });
    printReply(command, diagnosis, renderDiagnosis);
    if (!diagnosis.ok) process.exitCode = 1;
  },
} satisfies Actions;
