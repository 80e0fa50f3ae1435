// The environment variables that the server needs, and that some clients keep from it unless they are named.

import { FORGES } from '../../../model/forges.js';
import type { Rules } from '../../../model/rules.js';

/** What Git needs to sign, to reach a remote and to know its user. Gemini CLI takes the first list for secrets. */
const SECRET_LOOKING = ['SSH_AUTH_SOCK', 'GIT_AUTHOR_NAME', 'GIT_AUTHOR_EMAIL'];
const PLAIN = `
  GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL GIT_CONFIG_GLOBAL GIT_CONFIG_NOSYSTEM GIT_SSH GIT_SSH_COMMAND GIT_ASKPASS
  GIT_SSL_CAINFO GNUPGHOME XDG_CONFIG_HOME XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS HTTPS_PROXY https_proxy http_proxy
  NO_PROXY no_proxy`
  .trim()
  .split(/\s+/);

/** A forge's token is passed on only to a project that has a use for it. */
export function secretVariables({ forge }: Pick<Rules, 'forge'>): string[] {
  return [...SECRET_LOOKING, ...(forge ? FORGES[forge].secrets : [])];
}

export function allVariables({ forge }: Pick<Rules, 'forge'>): string[] {
  return [...secretVariables({ forge }), ...PLAIN, ...(forge ? FORGES[forge].settings : [])];
}

/** Gemini CLI passes an unset variable on as an empty one, and Git refuses an author with an empty name. */
export function dropEmptyVariables(): void {
  for (const name of [...SECRET_LOOKING, ...Object.values(FORGES).flatMap(({ secrets }) => secrets)])
    if (process.env[name] === '') delete process.env[name];
}
