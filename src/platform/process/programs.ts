import { delimiter, resolve } from 'node:path';
import which from 'which';

export function isPath(command: string): boolean {
  return /[\\/]/.test(command);
}

/** The files that a shell in `cwd` could run for this name, the one that it would take first. */
export function findPrograms(command: string, cwd: string, path = process.env.PATH ?? ''): string[] {
  const folders = path.split(delimiter).map((folder) => resolve(cwd, folder));
  const name = isPath(command) ? resolve(cwd, command) : command;
  return [...(which.sync(name, { path: folders.join(delimiter), all: true, nothrow: true }) ?? [])];
}

/** How a shell, make, env, cmd.exe and Python say that there is no such program. */
const NOT_FOUND =
  /(?:sh|\b\d+): ([\w.+-]+): (?:command )?not found$|^g?make(?:\[\d+\])?: ([\w.+-]+): (?:No such file|Command not)|env: \W?([\w.+-]+)\W?: No such file|^'([\w.+-]+)' is not recognized|python[\d.]*: No module named (\w+)$/m;

/** The program for lack of which a command failed, if that was the cause. */
export function missingProgramIn(
  command: string,
  { code, output }: { code?: number; output: string },
  { cwd, env }: { cwd: string; env: { PATH?: string } },
): string | undefined {
  const named = NOT_FOUND.exec(output.split('\n').slice(-8).join('\n'))?.slice(1).find(Boolean);
  if (named) return named;
  // A shell that speaks another language still has this exit code.
  const first = code === 127 ? /^(?!cd )[\w.+-]+(?= |$)/.exec(command)?.[0] : undefined;
  if (!first || /[;&|]/.test(command) || !output.includes(`${first}:`)) return undefined;
  return findPrograms(first, cwd, env.PATH).length === 0 ? first : undefined;
}
