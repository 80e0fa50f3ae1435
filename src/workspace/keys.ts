import { join } from 'node:path';
import { readIfThere } from '../system/disk.js';
import { homeFolder } from '../system/home-folder.js';
import { ifPossible } from '../system/if-possible.js';
import { holdsSecret } from '../system/secret-values.js';

const IN_HOME = [
  ...['.ssh', '.gnupg', '.netrc', '.git-credentials', '.pgpass', '.my.cnf', '.vault-token', '.password-store'],
  ...['.aws', '.azure', '.kube', '.docker/config.json', '.terraform.d/credentials.tfrc.json'],
  ...['.pypirc', '.gem/credentials', '.composer/auth.json', '.cache/huggingface/token'],
  ...['.local/share/keyrings', '.mozilla', '.claude.json'],
];
const IN_CONFIG = ['gh', 'glab-cli', 'tea', 'hub', 'git/credentials', 'gcloud', 'op', 'google-chrome', 'chromium'];

/** Settings that a build may need, such as a mirror. They are hidden only if they hold a secret too. */
const SETTINGS = ['.npmrc', '.yarnrc.yml', '.m2/settings.xml', '.gradle/gradle.properties', '.bundle/config'];
const HOLDS_SECRET = /_auth|token|password|secret/i;

/** Where a person's keys and logins usually lie, the agent programs' among them. */
export function keyPaths(): string[] {
  const holdsSecret = (path: string): boolean => HOLDS_SECRET.test(String(ifPossible(() => readIfThere(path))));
  return [
    ...IN_HOME.map((name) => homeFolder(name)),
    ...IN_CONFIG.map((name) => join(homeFolder('.config', 'XDG_CONFIG_HOME'), name)),
    ...SETTINGS.map((name) => homeFolder(name)).filter(holdsSecret),
    ...['credentials', 'credentials.toml'].map((name) => join(homeFolder('.cargo', 'CARGO_HOME'), name)),
    join(homeFolder('.claude', 'CLAUDE_CONFIG_DIR'), '.credentials.json'),
    join(homeFolder('.codex', 'CODEX_HOME'), 'auth.json'),
    join(homeFolder('', 'GEMINI_CLI_HOME'), '.gemini', 'oauth_creds.json'),
    join(homeFolder('.local/share', 'XDG_DATA_HOME'), 'opencode', 'auth.json'),
  ];
}

/** The names of the variables that hold a key. */
export function keyVariables(): string[] {
  return Object.entries(process.env).flatMap(([name, value = '']) => (holdsSecret(name, value) ? name : []));
}
