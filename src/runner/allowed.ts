import type { Started } from '../attempt/describe-start.js';
import type { Project } from '../engine/project.js';
import { shellWord } from '../plan/shell-words.js';
import { writeAside } from './turn.js';

const LOOKING = ['git status', 'git diff', 'git log', 'git show', 'ls'];
/** A command that every program's rules can name as it is. */
const SIMPLE = /^[\w./-]+(?: [\w@+=:./-]+)*$/;

/**
 * The commands that an agent may run, and the checks as it is told of them. The programs' rules take a line of shell
 * apart, each in its own way, so such a check is put in a script that one rule can name.
 */
export function allowedFor(
  project: Project,
  { phase_id, verify = [] }: Started,
): { commands: string[]; checks: string[] } {
  const runnable = verify.map((check, at) => {
    if (SIMPLE.test(check) || process.platform === 'win32') return check;
    const script = writeAside(project, phase_id, `.check-${at + 1}.sh`, `${check}\n`);
    return `sh ${shellWord(script)}`;
  });
  const checks = verify.map((check, at) => (runnable[at] === check ? check : `${check}\n  Run it as: ${runnable[at]}`));
  return { commands: [...runnable, ...LOOKING], checks };
}
