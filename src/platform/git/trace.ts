import { ifPossible } from '../if-possible.js';
import { isChildMark } from '../live-processes.js';

/** A line of what Git writes to the file that `GIT_TRACE2_EVENT` names. */
type TraceEvent = {
  event: string;
  /** That of its parent, a slash, and its own. */
  sid: string;
  time: string;
  argv?: string[];
  worktree?: string;
  name?: string;
  code?: number;
};

/** A Git command that some program ran. Its times are in milliseconds; one that never ended has no `code`. */
export type GitCommand = {
  name: string;
  args: string[];
  /** The top level of the checkout that it ran in. */
  top: string;
  began: number;
  ended: number;
  code?: number;
  /** The names of the Git commands that it ran in turn. */
  children: string[];
};

export function traceEventIn(line: string): TraceEvent | undefined {
  const event = ifPossible(() => JSON.parse(line) as Partial<TraceEvent> | null);
  return typeof event?.sid === 'string' ? (event as TraceEvent) : undefined;
}

/** The commands of a trace that are `wanted`, in order. An alias counts as what it runs, and phaseline's own are left out. */
export function commandsIn(lines: Iterable<string>, wanted: ReadonlySet<string>): GitCommand[] {
  const commands: GitCommand[] = [];
  const live = new Map<string, GitCommand & { isOurs: boolean }>();
  for (const line of lines) {
    const { event, sid = '', time = '', argv = [], worktree = '', name = '', code } = traceEventIn(line) ?? {};
    const at = Date.parse(time);
    if (event === 'start')
      live.set(sid, { name, args: argv, top: '', began: at, ended: at, children: [], isOurs: argv.some(isChildMark) });
    const command = live.get(sid);
    if (!command) continue;
    command.ended = at;
    if (event === 'def_repo') command.top ||= worktree;
    if (event === 'atexit') {
      command.code = code;
      live.delete(sid);
    }
    // Git names the steps by which it resolves an alias with a leading underscore.
    if (event !== 'cmd_name' || name.startsWith('_')) continue;
    const parent = [...live].find(([id, other]) => sid.startsWith(`${id}/`) && other.name)?.[1];
    Object.assign(command, { name, args: command.args.slice(command.args.indexOf(name) + 1) });
    if (parent) parent.children.push(name);
    else if (wanted.has(name) && !command.isOurs) commands.push(command);
  }
  return commands;
}

/** Its arguments that are no options. */
export function operandsOf({ args }: GitCommand): string[] {
  return args.filter((arg) => !arg.startsWith('-'));
}
