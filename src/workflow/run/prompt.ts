import type { Refusal } from '../../plan/refusal.js';
import type { Started } from '../start-phase.js';

const HOW_TO_END =
  'Work in the current directory, and do not switch branches. When the work is done, print a short summary and exit ' +
  '0: it is then committed, checked and merged for you. If you cannot do it, say why and exit with another status.';

function part(title: string, body: unknown): string[] {
  return body ? [`## ${title}\n\n${String(body).trim()}`] : [];
}

const bullets = (items: readonly string[] = []): string => items.map((item) => `- ${item}`).join('\n');

/** What an agent reads on stdin. `conflict` is set when it is called back to resolve one. */
export function promptFor(started: Started, conflict?: Refusal): string {
  const { phase_id, name, brief, attempt, previous_attempts, resumed } = started;
  const failures = previous_attempts.filter(({ outcome }) => outcome === 'failed');
  const resolve = `${conflict?.message}\n\nYour work is done but for this. Edit those files to what both sides need, with no conflict markers left.`;
  const parts = [
    `# Phase ${phase_id}: ${name}`,
    `This is attempt ${attempt} at one phase of PLAN.md. It is started already: start no other. SPEC.md, if there is one, describes the project.`,
    ...part('MERGE_CONFLICT: resolve this now', conflict && resolve),
    ...part('Changes that the reviewer asked for', started.review_note),
    ...part('Brief', brief),
    ...part('Change only these files', bullets(started.file_scope)),
    ...part('These checks must pass', bullets(started.verify)),
    ...part('Hand-over note', started.capsule?.text),
    ...part('Work so far', resumed && 'This attempt was begun earlier. What was done is still here: go on from it.'),
    ...failures.flatMap((past) =>
      part(`Attempt ${past.attempt} failed`, `${past.error}\n\nIts work was undone, and is saved in ${past.saved_ref}`),
    ),
    ...part('How to end', HOW_TO_END),
  ];
  return `${parts.join('\n\n')}\n`;
}
