// Works out what an agent or a check may write and reach, and which of the person's credentials are hidden from it.
import { join } from 'node:path';
import { AGENT_PROGRAMS } from '../plan/agent-programs.js';
import { readIfThere } from '../system/disk.js';
import { homeFolder } from '../system/home-folder.js';
import { ifPossible } from '../system/if-possible.js';
import { holdsSecret } from '../system/secret-values.js';
import { TOOLCHAINS } from '../toolchains/index.js';

const IN_HOME = [
  ...['.ssh', '.gnupg', '.netrc', '.git-credentials', '.pgpass', '.my.cnf', '.vault-token', '.password-store'],
  ...['.aws', '.azure', '.kube', '.docker/config.json', '.terraform.d/credentials.tfrc.json'],
  ...['.cache/huggingface/token', '.local/share/keyrings', '.mozilla', '.claude.json'],
];
const IN_CONFIG = ['gh', 'glab-cli', 'tea', 'hub', 'git/credentials', 'gcloud', 'op', 'google-chrome', 'chromium'];

const HOLDS_SECRET = /_auth|token|password|secret/i;

/** Where a person's keys and logins usually lie, the agent programs' among them. */
export function credentialPaths(): string[] {
  const holdsSecret = (path: string): boolean => HOLDS_SECRET.test(String(ifPossible(() => readIfThere(path))));
  return [
    ...IN_HOME.map((name) => homeFolder(name)),
    ...IN_CONFIG.map((name) => join(homeFolder('.config', 'XDG_CONFIG_HOME'), name)),
    // A build may need these settings, such as a mirror, so they are hidden only if they hold a secret too.
    ...TOOLCHAINS.flatMap(({ homeSettings = [] }) => homeSettings)
      .map((name) => homeFolder(name))
      .filter(holdsSecret),
    ...TOOLCHAINS.flatMap(({ logins }) => logins?.() ?? []),
    ...Object.values(AGENT_PROGRAMS).map(({ login }) => join(homeFolder(login.folder, login.variable), login.file)),
  ];
}

/** The names of the variables that hold a key. */
export function credentialVariables(): string[] {
  return Object.entries(process.env).flatMap(([name, value = '']) => (holdsSecret(name, value) ? name : []));
}
