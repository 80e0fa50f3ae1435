import { Refusal } from '../plan/refusal.js';

/** Linux's sandboxes mount `.git` read-only; that of macOS denies the write. */
const DENIED =
  /read-only file system|\.git[\\/].*(?:permission denied|not permitted)|(?:permission denied|not permitted).*\.git(?:[\\/']|$)/i;

/** The refusal for what Git or the file system said, if that means a Git directory that takes no writes. */
export function readOnlyRefusal(said: string): Refusal | undefined {
  if (!DENIED.test(said)) return undefined;
  return new Refusal(
    'WRITE_FAILED',
    `The repository is read-only here, as .git is in an agent's sandbox such as Codex's. ${said}`,
    "Use phaseline's MCP tools, which run outside the sandbox, or run this command outside it. If there is no sandbox, check the permissions of .git.",
  );
}
