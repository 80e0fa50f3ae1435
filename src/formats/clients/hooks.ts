import { objectsIn } from '../../plan/json.js';
import type { Fitting } from './fittings.js';
import type { ClientName } from './index.js';
import type { Settings } from './settings.js';

export type Hook = { file: string; event: string; matcher: string };

/** Where each client takes a command to run before a tool, and its tools that edit or run something. */
export const HOOKS: Partial<Record<ClientName, Hook>> = {
  claude: { file: '.claude/settings.json', event: 'PreToolUse', matcher: 'Bash|Edit|Write|MultiEdit|NotebookEdit' },
  codex: { file: '.codex/hooks.json', event: 'PreToolUse', matcher: 'Bash|apply_patch' },
  gemini: { file: '.gemini/settings.json', event: 'BeforeTool', matcher: 'run_shell_command|write_file|replace' },
};

/** Another program may have a cli.js with a guard of its own. */
const RUNS_GUARD = /(?:phaseline\S*|[^.]\/dist\/cli\.js["']?) guard\b/;
/** A line that someone has added to is theirs to keep. */
const AS_WRITTEN = /^(?!\w+=)[^;&|]* guard(?: \|\| exit \$\(\(.*\)\))?$/;

/** The shell line with which the client runs the guard, if it does. */
export function installedGuard({ event }: Hook, file: Settings): string | undefined {
  return objectsIn(file.table(['hooks'])?.[event])
    .flatMap(({ hooks }) => objectsIn(hooks).map(({ command }) => String(command)))
    .find((command) => RUNS_GUARD.test(command));
}

export function guardFitting(hook: Hook, command: string): Fitting {
  const { event, matcher } = hook;
  return {
    file: hook.file,
    gives: 'runs the guard',
    without: 'nothing stops an agent from writing straight to the base',
    fit(file) {
      const old = installedGuard(hook, file);
      if (old && !AS_WRITTEN.test(old)) return file.text;
      if (old) return file.text.replaceAll(JSON.stringify(old), () => JSON.stringify(command));
      return file.list(['hooks'], event, [{ matcher, hooks: [{ type: 'command', command }] }]);
    },
  };
}
