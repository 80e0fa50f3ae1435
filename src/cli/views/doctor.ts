import type { Command } from 'commander';
import { type Diagnosis, doctor } from '../../workflow/setup/doctor/doctor.js';
import { projectOptions } from '../program.js';
import { advice, wantsJson } from '../run-operation.js';
import { colour, counted, plain, print, printJson } from '../terminal.js';

const MARKS = { ok: colour.green('✓'), note: colour.cyan('i'), warning: colour.yellow('!'), error: colour.red('✗') };

function render({ findings }: Diagnosis): string {
  const width = Math.max(...findings.map(({ check }) => check.length));
  const below = `\n${' '.repeat(width + 4)}`;
  const lines = findings.map(({ check, level, message, fix, fixed }) => {
    const then = fixed ? colour.green('fixed') : fix && `${colour.cyan('fix:')} ${advice(fix)}`;
    const text = [...plain(message).split('\n'), ...(then ? [then] : [])].join(below);
    return `${MARKS[fixed ? 'ok' : level]} ${check.padEnd(width)}  ${text}`;
  });
  const problems = findings.filter(({ level, fixed }) => !fixed && (level === 'error' || level === 'warning'));
  const fixable = problems.filter((finding) => finding.fixable).length;
  const offer = fixable > 0 ? ` phaseline doctor --fix mends ${fixable}, and cannot lose anything.` : '';
  return [...lines, '', problems.length > 0 ? `${counted(problems.length, 'problem')}.${offer}` : 'No problems.'].join(
    '\n',
  );
}

export async function runDoctor(command: Command, fix: boolean | undefined): Promise<void> {
  const diagnosis = await doctor(projectOptions(command), fix);
  if (wantsJson(command)) printJson(diagnosis);
  else print(render(diagnosis));
  if (!diagnosis.ok) process.exitCode = 1;
}
