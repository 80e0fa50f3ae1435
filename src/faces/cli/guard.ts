import { readFileSync, writeSync } from 'node:fs';
import { guard } from '../../features/setup/guard/guard.js';
import { roughText } from '../../model/text/encoding.js';

/** `phaseline guard`, which the build also makes a small bundle of. Exit 2 stops the tool call; a fault of ours never does. */
export async function runGuard(root?: string): Promise<void> {
  const say = (text: string): unknown => writeSync(2, `phaseline guard: ${text.replace(/\p{Cc}/gu, ' ')}\n`);
  try {
    const objection = await guard(JSON.parse(roughText(readFileSync(0))), root);
    if (objection === undefined) return;
    say(objection);
    process.exitCode = 2;
  } catch (error) {
    say(`The call goes ahead unchecked. ${error}`);
  }
}
