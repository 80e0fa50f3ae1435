import { shorten } from '../engine/reply-size.js';
import { recordLines } from '../files/audit/render.js';
import type { ToOpen } from '../landing/completion.js';
import { shellWord } from '../plan/shell-words.js';
import type { Claim } from '../store/claims.js';
import { writeAtomically } from '../system/disk.js';
import { stripEscapes } from '../system/secrets.js';
import type { Proposal } from './forge/forge.js';
import type { Remote } from './remote.js';

/** Under the forges' limits of 255 and 65,536 characters. */
const LONGEST_TITLE = 200;
const LONGEST_BODY = 60_000;

/** The body is the audit entry, whose code spans keep an agent's words from mentioning people or closing issues. */
export function proposalFor({ base }: Remote, { phase, branch, entry }: Claim): Proposal {
  const title = stripEscapes(entry?.name ?? '')
    .replace(/\s+/g, ' ')
    .trim();
  const lines = entry ? recordLines(entry).slice(0, -2) : [];
  let room = LONGEST_BODY;
  const fitting = lines.filter((line) => {
    room -= line.length + 1;
    return room >= 0;
  });
  return { head: branch, base, title: shorten(title || phase, LONGEST_TITLE), body: fitting.join('\n') };
}

/** The body goes by file, so that the command stays whole when a reply is cut to size. */
export function byHand(remote: Remote, claim: Claim): ToOpen {
  const { head, base, title, body } = proposalFor(remote, claim);
  const file = remote.project.phaseFile('pull-requests', claim.phase, '.md');
  writeAtomically(file, `${body}\n`);
  const flags = Object.entries({ base, head, title, 'body-file': file });
  return {
    title,
    body,
    command: `gh pr create ${flags.map(([flag, value]) => `--${flag} ${shellWord(value)}`).join(' ')}`,
  };
}
