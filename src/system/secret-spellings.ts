// The ways in which a program may print a secret.
import { ifPossible } from './if-possible.js';

/** What stands before it, such as `user:`, shifts it by up to two bytes. The letters that it shares are left out. */
function inBase64(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const shifted = [0, 1, 2].map((shift) =>
    Buffer.concat([Buffer.alloc(shift), bytes])
      .toString('base64')
      .slice(Math.ceil((shift * 4) / 3))
      .replace(/.=+$/, ''),
  );
  return [bytes.toString('base64'), ...shifted];
}

/** As `bash -x`, Python's shlex, `export -p` and `printf %q` write it. */
function inShell(secret: string): string[] {
  return [
    secret.replaceAll("'", `'\\''`),
    secret.replaceAll("'", `'"'"'`),
    secret.replace(/[$"`\\]/g, '\\$&'),
    secret.replace(/[ !"$&'()*,;<>?[\\\]^`{|}]/g, '\\$&'),
  ];
}

/** An agent's log is JSON, so there a shell's spelling is escaped once more. */
export function spellingsOf(secret: string): string[] {
  const typed = [secret, ...inShell(secret)];
  const inJson = typed.map((text) => JSON.stringify(text).slice(1, -1));
  const inUrl = ifPossible(() => encodeURIComponent(secret)) ?? secret;
  return [...new Set([...typed, ...inJson, inUrl, ...inBase64(secret)])];
}
