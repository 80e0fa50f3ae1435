import type { OptionValues } from 'commander';
import { agentVariable } from '../../../core/local-caller.js';
import type { Reply } from '../../../core/operation.js';
import { conversionOf } from '../../../features/imports/import.js';
import { CLIENT_NAMES } from '../../../features/setup/clients/clients.js';
import { type Diagnosis, doctor } from '../../../features/setup/doctor/doctor.js';
import { init } from '../../../features/setup/init.js';
import { counted, paragraphs } from '../../../model/names.js';
import type { CliCommand } from '../command.js';
import type { CliContext } from '../context.js';
import { list, projectOptions } from '../flags.js';
import { runGuard } from '../guard.js';
import { askLine } from '../terminal/input.js';
import { colour, errorColour, lines, oneLine, plain, print, section, TICK, table } from '../terminal/output.js';
import { phaseLines } from './import-export.js';

export function addCommands({ add }: CliCommand): void {
  const clients = `${CLIENT_NAMES.slice(0, -1).join(', ')} or ${CLIENT_NAMES.at(-1)}`;
  add('init', 'Set a repository up, and connect an agent.')
    .description('Add what is missing of SPEC.md, PLAN.md and AGENTS.md. What is there stays as it is.')
    .option('--client <name>', `connect ${clients} (repeatable)`, list)
    .option('--guard', 'have Claude Code, Codex and Gemini CLI run phaseline guard before they edit')
    .option('--convert', 'give a PLAN.md of prose its list of phases, keeping its text')
    .examples('init --client claude --guard', 'init --root .    # one package of a monorepo')
    .does(runInit);
  add('guard', 'Keep an agent off the base: a hook for its client.')
    .description(
      "Read a client's before-tool event on stdin. Exit 2 for an edit of the project's code outside a running phase's workspace, and for a Git command that would move the base. init --guard installs it.",
    )
    .examples('guard < event.json')
    .does((cli) => runGuard(cli.command.optsWithGlobals().root));
  add('doctor', 'Check the set-up, and say how to fix it.')
    .description('Check Git, Node, the three files, worktrees, branches and clients. Exits 1 if it finds an error.')
    .option('--fix', 'mend what can be mended without losing anything')
    .option('--checks', "test the checks: they must pass on the base, and fail when each language's source is broken")
    .option('--encoding <name>', 'what to convert files that are not Unicode from, if not windows-1252')
    .examples('doctor', 'doctor --checks', 'doctor --fix', 'doctor --fix --encoding windows-1251')
    .does((cli) => runDoctor(cli, cli.flags));
}

async function runInit(cli: CliContext): Promise<void> {
  const { client, guard, convert } = cli.flags;
  const asksPerson = cli.canAsk && !agentVariable();
  const args = { clients: client, guard, convert: convert ?? (asksPerson && (await offerConversion(cli))) };
  const reply = await cli.run(init, args, renderInit);
  if (!reply?.verify.length || !asksPerson) return;
  const answer = await askLine('\nTest the checks now? They run once on the base, and once for each language. (y/N) ');
  if (/^y/i.test(answer ?? '')) await runDoctor(cli, { checks: true });
}

/** Shows a person the phases that a PLAN.md of prose would get, and asks whether to add them. */
async function offerConversion(cli: CliContext): Promise<boolean> {
  const conversion = conversionOf((await cli.open(true)).project);
  if ('reason' in conversion) return false;
  const { phases, notes } = conversion;
  print(lines('PLAN.md has no list of phases. Its text gives these:', phaseLines(phases, notes)));
  const answer = await askLine(`List ${counted(phases.length, 'phase')} above the text, which stays as it is? (y/N) `);
  return /^y/i.test(answer ?? '');
}

const PURPOSES: Record<string, string> = {
  'SPEC.md': 'what to build, and the rules',
  'PLAN.md': 'the phases',
  'AGENTS.md': 'how agents work here, and the audit log',
};

const MOST_LEFT_OUT = 20;

function renderInit(reply: Reply<typeof init>): string {
  const { root, files, verify, setup, copy, shared_files, left_out, notes, next } = reply;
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
  const bullets = (texts: string[]): string[] => texts.map((text) => `- ${oneLine(text)}`);
  return paragraphs(
    section(`phaseline in ${oneLine(root)}`, table(rows)),
    section('Rules in SPEC.md', table(rules)),
    section('Left out of verify', bullets(leftOut)),
    section('Good to know', bullets(notes)),
    section('Next', bullets(next)),
  );
}

const MARKS = { ok: TICK, note: colour.cyan('i'), warning: colour.yellow('!'), error: colour.red('✗') };

function renderDiagnosis({ findings }: Diagnosis): string {
  const width = Math.max(...findings.map(({ check }) => check.length));
  const below = `\n${' '.repeat(width + 4)}`;
  const rows = findings.map(({ check, level, message, fix, fixed }) => {
    const then = fixed ? colour.green('fixed') : fix && `${colour.cyan('fix:')} ${plain(fix)}`;
    const text = [...plain(message).split('\n'), ...(then ? [then] : [])].join(below);
    return `${MARKS[fixed ? 'ok' : level]} ${check.padEnd(width)}  ${text}`;
  });
  const problems = findings.filter(({ level, fixed }) => !fixed && (level === 'error' || level === 'warning'));
  const fixable = problems.filter((finding) => finding.fixable).length;
  const offer = fixable > 0 ? ` phaseline doctor --fix mends ${fixable}, and cannot lose anything.` : '';
  return paragraphs(
    lines(rows),
    problems.length > 0 ? `${counted(problems.length, 'problem')}.${offer}` : 'No problems.',
  );
}

async function runDoctor(cli: CliContext, flags: OptionValues): Promise<void> {
  let told = '';
  const progress = (message: string): void => {
    // "Running …" comes from `setup`, and repeats a command that was just shown.
    if (message === told || message.startsWith('Running ') || cli.wantsJson) return;
    told = message;
    process.stderr.write(`${errorColour.dim(oneLine(message))}\n`);
  };
  const diagnosis = await doctor(projectOptions(cli.command), { ...flags, wording: cli.wording, progress });
  cli.print(diagnosis, renderDiagnosis);
  if (!diagnosis.ok) process.exitCode = 1;
}
