import { join, resolve } from 'node:path';
import type { Project } from '../../../engine/project.js';
import { HOOKS, installedGuard } from '../../../formats/clients/hooks.js';
import { CLIENTS, type ClientName, configuredServer, type ServerEntry } from '../../../formats/clients/index.js';
import { Settings } from '../../../formats/clients/settings.js';
import { readShellLine } from '../../../formats/shell-line.js';
import { Refusal } from '../../../plan/refusal.js';
import type { Rules } from '../../../plan/rules.js';
import { readIfThere } from '../../../system/disk.js';
import { findPrograms } from '../../../system/programs.js';
import { statOf } from '../../../system/trash.js';
import { configOf, fittingsIn, wayToWorktrees } from '../connect.js';
import { fault, fine, note, orFine, type Symptom, warning } from './finding.js';

const NAMES = Object.keys(CLIENTS) as ClientName[];

/** Why the command would not start this program. */
function flawOf(root: string, { command, args }: ServerEntry): string | undefined {
  // The client fills in its own variables, so such a word cannot be judged here.
  const isLiteral = (word: string): boolean => !word.includes('${');
  if (/^(npx|bunx|pnpx)$/.test(command) && /^phaseline(@|$)/.test(args.find((word) => !word.startsWith('-')) ?? '')) {
    if (!args.some((word) => /^--(package=|no$|no-install$)/.test(word)))
      return `can make ${command} fetch "phaseline" from the npm registry, where that name is not this program`;
  }
  if (isLiteral(command) && findPrograms(command, root).length === 0) return `runs ${command}, which is not there`;
  const script = args.find((word) => /\.[cm]?js$/.test(word) && isLiteral(word));
  return script && !statOf(resolve(root, script)) ? `runs ${script}, which is not there` : undefined;
}

function lacksServe({ command, args }: ServerEntry): boolean {
  return /phaseline|cli\.js/.test([command, ...args].join(' ')) && !args.some((word) => /\bserve\b/.test(word));
}

function checkGuard({ root }: Project, name: ClientName, isConnected: boolean): Symptom[] {
  const hook = HOOKS[name];
  const bytes = hook && readIfThere(join(root, hook.file));
  const line = hook && bytes?.includes('guard') && installedGuard(hook, new Settings(hook.file, bytes));
  const [{ title }, fix] = [CLIENTS[name], `phaseline init --client ${name} --guard`];
  if (!line) return hook && isConnected ? [note(`Nothing stops ${title} from writing straight to the base.`, fix)] : [];
  const [command = '', ...args] = readShellLine(line.replace(/\$CLAUDE_PROJECT_DIR\b/, '.'))[0]?.words ?? [];
  const flaw = flawOf(root, { command, args });
  return [flaw ? warning(`The guard in ${hook.file} ${flaw}.`, fix) : fine(`${title} runs the guard (${hook.file})`)];
}

function checkClient(project: Project, rules: Rules | undefined, name: ClientName): Symptom[] {
  const read = (file: string): Buffer | undefined => readIfThere(join(project.root, file));
  const [config, fix] = [configOf(project, name), `phaseline init --client ${name}`];
  const bytes = read(config);
  const server = bytes && configuredServer(name, bytes, config);
  if (!server) return checkGuard(project, name, false);
  const flaw = flawOf(project.root, server) ?? (lacksServe(server) && 'starts phaseline without "serve"');
  if (flaw) return [fault(`${config} ${flaw}.`, fix), ...checkGuard(project, name, false)];
  const lacks = (rules ? fittingsIn(project, rules, name) : []).flatMap(({ file, without, fit }) => {
    const settings = new Settings(file, read(file));
    return fit(settings) === settings.text ? [] : warning(`${file}: ${without}.`, fix);
  });
  const way = rules && wayToWorktrees(project, rules, name);
  return [
    ...orFine(lacks, `${CLIENTS[name].title} (${config})`),
    ...(way ? [note(way)] : []),
    ...checkGuard(project, name, true),
  ];
}

/** Without `rules`, as when SPEC.md is unreadable, only the commands are checked. */
export function checkClients(project: Project, rules?: Rules): Symptom[] {
  const symptoms = NAMES.flatMap((name) => {
    try {
      return checkClient(project, rules, name);
    } catch (error) {
      if (error instanceof Refusal) return [fault(error.message, error.hint)];
      throw error;
    }
  });
  const message = 'No MCP client is set up in this project. One that is set up for all your projects works too.';
  const fix = `phaseline init --client NAME, with one of ${NAMES.join(', ')}`;
  return symptoms.length > 0 ? symptoms : [note(message, fix)];
}
