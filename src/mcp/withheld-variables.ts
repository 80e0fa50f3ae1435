import type { JsonObject } from '../plan/json.js';
import { isJsonObject } from '../plan/json.js';
import type { RefusalCode } from '../plan/refusal.js';

/** Failures of a program that may have needed a variable. */
const SUSPECT: readonly RefusalCode[] = [
  'VERIFY_FAILED',
  'SETUP_FAILED',
  'HOOK_FAILED',
  'REMOTE_UNREACHABLE',
  'FORGE_FAILED',
];

const CLUES: [client: RegExp, clue: string][] = [
  [
    /^codex/i,
    "Codex gives this server only a few environment variables. Have the person add the missing one to env_vars of phaseline's entry in .codex/config.toml",
  ],
  [
    /^gemini/i,
    `Gemini CLI keeps environment variables that look secret, such as DATABASE_URL, from this server. Have the person add "NAME": "$NAME" to env of phaseline's entry in .gemini/settings.json`,
  ],
];

/** The refusal with a word on the environment, where the client strips it. Undefined for any other reply. */
export function withEnvironmentClue(json: JsonObject, client = ''): JsonObject | undefined {
  const { error } = json;
  const clue = CLUES.find(([name]) => name.test(client))?.[1];
  if (!clue || !isJsonObject(error) || !SUSPECT.some((code) => code === error.code)) return undefined;
  const hint = `${error.hint} If the same command works in your shell: ${clue}, and restart it.`;
  return { ...json, error: { ...error, hint } };
}
