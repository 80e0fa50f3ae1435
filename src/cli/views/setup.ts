import type { Command, OptionValues } from 'commander';
import type { Reply } from '../../engine/operation.js';
import { agentVariable } from '../../engine/person.js';
import { type Diagnosis, doctor } from '../../operations/setup/doctor/doctor.js';
import { init } from '../../operations/setup/init.js';
import { counted, paragraphs } from '../../plan/names.js';
import type { Actions } from '../actions.js';
import { askLine } from '../ask-line.js';
import { section, table } from '../columns.js';
import { offerConversion } from '../offer-conversion.js';
import { projectOptions } from '../program.js';
import { canAsk, printReply, runOperation, wantsJson, wordingFor } from '../run-operation.js';
import { colour, errorColour, oneLine, plain } from '../terminal.js';

const PURPOSES: Record<string, string> = {
  'SPEC.md': 'what to build, and the rules',
  'PLAN.md': 'the phases',
  'AGENTS.md': 'how agents work here, and the audit log',
};

const MOST_LEFT_OUT = 20;

function renderInit({
  root,
  files,
  verify,
  setup,
  copy,
  shared_files,
  left_out,
  notes,
  next,
}: Reply<typeof init>): string {
  const rows = files.map(({ path, action, detail }) => [
    { text: action, paint: action === 'kept' ? colour.dim : colour.green },
    path,
    { text: oneLine(detail ?? PURPOSES[path]), paint: colour.dim },
  ]);
  const rules = Object.entries({ verify, setup, copy, shared_files }).flatMap(([key, values]) =>
    values.map((value, at) => [at === 0 ? key : '', oneLine(value)]),
  );
  const leftOut = left_out.slice(0, MOST_LEFT_OUT).map(({ command, why }) => `${command}: ${why}`);
  if (left_out.length > MOST_LEFT_OUT) leftOut.push(`and ${left_out.length - MOST_LEFT_OUT} more, which --json lists`);
  const bullets = (lines: string[]): string => lines.map((line) => `- ${oneLine(line)}`).join('\n');
  return paragraphs(
    section(`phaseline in ${oneLine(root)}`, table(rows).join('\n')),
    section('Rules in SPEC.md', table(rules).join('\n')),
    section('Left out of verify', bullets(leftOut)),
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

async function runDoctor(command: Command, flags: OptionValues): Promise<void> {
  let told = '';
  const progress = (message: string): void => {
    // Setup tells of each command a second time.
    if (message === told || message.startsWith('Running ') || wantsJson(command)) return;
    told = message;
    process.stderr.write(`${errorColour.dim(oneLine(message))}\n`);
  };
  const diagnosis = await doctor(projectOptions(command), { ...flags, wording: wordingFor(command), progress });
  printReply(command, diagnosis, renderDiagnosis);
  if (!diagnosis.ok) process.exitCode = 1;
}

export const ACTIONS = {
  async init(command, { client, guard, convert }) {
    const args = { clients: client, guard, convert: convert ?? (await offerConversion(command)) };
    const reply = await runOperation(command, init, args, renderInit);
    if (!reply?.verify.length || !canAsk(command) || agentVariable()) return;
    const answer = await askLine(
      '\nTest the checks now? They run once on the base, and once for each language. (y/N) ',
    );
    if (/^y/i.test(answer ?? '')) await runDoctor(command, { checks: true });
  },
  doctor: runDoctor,
} satisfies Actions;
