import { join } from 'node:path';
import { CLIENTS, type ClientName, configuredServer, withServer } from '../../formats/clients/index.js';
import { followLinks, readIfThere, requireWritable, sameBytes, writeAtomically } from '../../store/disk.js';
import type { Project } from '../project/project.js';
import { launcherFor } from './launcher.js';

export type FileOutcome = { path: string; action: 'created' | 'updated' | 'kept'; detail?: string };

/** A client's configuration, worked out but not yet written. */
export interface Connection {
  file: FileOutcome;
  portable: boolean;
  notes: string[];
  write(): void;
}

const FIRST_USE: Partial<Record<ClientName, string>> = {
  claude: 'Claude Code asks once whether to use the servers in .mcp.json: say yes.',
  codex: 'Codex reads .codex/config.toml only in a trusted project: trust this folder when it asks.',
};

export function planConnection(project: Project, client: ClientName): Connection {
  const { file, title } = CLIENTS[client];
  const path = followLinks(join(project.root, file));
  const before = readIfThere(path);
  const { command, args, portable, note } = launcherFor(project, client);
  // Flags that someone gave the server, such as --tools, stay.
  const known = (before && configuredServer(client, before)?.args) ?? [];
  const serve = known.includes('serve') ? known.slice(known.indexOf('serve')) : ['serve'];
  const after = withServer(client, before, { command, args: [...args, ...serve] });
  const action = !before ? 'created' : sameBytes(before, after) ? 'kept' : 'updated';
  if (action !== 'kept') requireWritable(path);
  return {
    file: { path: file, action, detail: `${title} runs: ${[command, ...args, ...serve].join(' ')}` },
    portable,
    notes: [note, FIRST_USE[client]].filter((line) => line !== undefined),
    write() {
      if (action !== 'kept') writeAtomically(path, after, { durable: true });
    },
  };
}
