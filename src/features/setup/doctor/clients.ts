// Findings about each client's settings.

import { join, resolve } from 'node:path';
import type { Project } from '../../../core/project.js';
import { Refusal } from '../../../model/refusal.js';
import type { Rules } from '../../../model/rules.js';
import { readIfThere } from '../../../platform/disk/disk.js';
import { statOf } from '../../../platform/disk/paths.js';
import { findPrograms } from '../../../platform/process/programs.js';
import { readShellLine } from '../../../platform/shell/parse.js';
import { CLIENT_NAMES, CLIENTS, type Client } from '../clients/clients.js';
import { configFile } from '../clients/config-file.js';
import {
  configOf,
  configuredServer,
  installedGuard,
  outsideFolderNote,
  type ServerEntry,
  settingsNeeded,
} from '../clients/connect.js';
import { error, type Finding, note, ok, orOk, warning } from './finding.js';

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

function checkGuard({ root }: Project, client: Client, isConnected: boolean): Finding[] {
  const { name, title, hook } = client;
  const bytes = hook && readIfThere(join(root, hook.file));
  const line = hook && bytes?.includes('guard') && installedGuard(hook, configFile(hook.file, bytes));
  const fix = `phaseline init --client ${name} --guard`;
  if (!line) return hook && isConnected ? [note(`Nothing stops ${title} from writing straight to the base.`, fix)] : [];
  const [command = '', ...args] = readShellLine(line.replace(/\$CLAUDE_PROJECT_DIR\b/, '.'))[0]?.words ?? [];
  const flaw = flawOf(root, { command, args });
  return [flaw ? warning(`The guard in ${hook.file} ${flaw}.`, fix) : ok(`${title} runs the guard (${hook.file})`)];
}

function checkClient(project: Project, rules: Rules | undefined, client: Client): Finding[] {
  const read = (file: string): Buffer | undefined => readIfThere(join(project.root, file));
  const [config, fix] = [configOf(project, client), `phaseline init --client ${client.name}`];
  const bytes = read(config);
  const server = bytes && configuredServer(client, bytes, config);
  if (!server) return checkGuard(project, client, false);
  const flaw = flawOf(project.root, server) ?? (lacksServe(server) && 'starts phaseline without "serve"');
  if (flaw) return [error(`${config} ${flaw}.`, fix), ...checkGuard(project, client, false)];
  const lacks = (rules ? settingsNeeded(project, rules, client) : []).flatMap(({ file, without, add }) => {
    const settings = configFile(file, read(file));
    return add(settings) === settings.text ? [] : warning(`${file}: ${without}.`, fix);
  });
  const outside = rules && outsideFolderNote(project, rules, client);
  return [
    ...orOk(lacks, `${client.title} (${config})`),
    ...(outside ? [note(outside)] : []),
    ...checkGuard(project, client, true),
  ];
}

/** Without `rules`, as when SPEC.md is unreadable, only the commands are checked. */
export function checkClients(project: Project, rules?: Rules): Finding[] {
  const findings = CLIENTS.flatMap((client) => {
    try {
      return checkClient(project, rules, client);
    } catch (thrown) {
      if (thrown instanceof Refusal) return [error(thrown.message, thrown.hint)];
      throw thrown;
    }
  });
  const message = 'No MCP client is set up in this project. One that is set up for all your projects works too.';
  const fix = `phaseline init --client NAME, with one of ${CLIENT_NAMES.join(', ')}`;
  return findings.length > 0 ? findings : [note(message, fix)];
}
