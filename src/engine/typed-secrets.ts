import { commitsHold } from '../git/grep.js';
import { keptOutOfGit } from '../git/ignored.js';
import { Refusal } from '../plan/refusal.js';
import { CONTROL_KINDS } from '../store/control-files.js';
import { sureSecrets } from '../system/secret-values.js';
import { gitPathOf, type Project } from './project.js';
import type { View } from './view.js';

/** Refuses files that hold a secret which the base does not. What a call writes is masked, so someone typed it. */
export async function requireNoSecretIn(
  { checkout }: Project,
  baseTip: string,
  files: readonly { path: string; bytes: Buffer }[],
): Promise<void> {
  for (const spellings of sureSecrets())
    for (const { path, bytes } of files) {
      const at = spellings.map((spelling) => bytes.indexOf(spelling)).find((index) => index >= 0);
      if (at === undefined || (await commitsHold(checkout, [baseTip], spellings))) continue;
      if ((await keptOutOfGit(checkout, baseTip, [path])).length > 0) continue;
      const line = bytes.toString('latin1', 0, at).split('\n').length;
      throw new Refusal(
        'PLAN_INVALID',
        `${path} line ${line} holds the value of a secret, so it is not committed.`,
        'Name its variable instead; from a record, a person takes it with phaseline audit redact. If it is no secret, the person commits that file.',
      );
    }
}

/** The same for the control files, before any time is spent on work that would have to commit them. */
export function requireNoSecretTyped(project: Project, view: View, baseTip: string): Promise<void> {
  const files = CONTROL_KINDS.flatMap((kind) => {
    const bytes = view[kind]?.bytes;
    return bytes ? { path: gitPathOf(project, kind), bytes } : [];
  });
  return requireNoSecretIn(project, baseTip, files);
}
