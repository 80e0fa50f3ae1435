// What an agent is told when it is called back for a further turn.

import type { Refusal, RefusalCode } from '../../../model/refusal.js';
import { answersText, type News } from '../../../work/attempt/briefing.js';
import type { FollowUp } from '../../../work/landing/job-progress.js';

const STILL_HERE = 'Your work is still in the current directory.';

/** Refusals of the work itself, and what to do about each. Any other leaves the work in place for a later run. */
const REMEDIES: Partial<Record<RefusalCode, string>> = {
  VERIFY_FAILED: 'Mend the cause. Do not weaken the check or its tests.',
  PROOF_FAILED: 'Add a test that fails without your change and passes with it.',
  HOOK_FAILED: 'Mend what the hook reports. Do not change the hook.',
  SCOPE_VIOLATION: 'Undo your changes to those files. If the work needs them, end with a question.',
  UNSAFE_FILES:
    'Take any secret out of the code, which should read it from the environment. Remove other such files, or have Git ignore them. If they must be committed, end with a question.',
  MERGE_CONFLICT: 'Edit those files to what both sides need, with no conflict markers left.',
};

function remedyFor(code: RefusalCode, { denied, base_fails }: Refusal['details']): string | undefined {
  if (code === 'REVIEW_REQUIRED' && denied) return 'Make those changes.';
  if (base_fails) return 'If mending this belongs to your phase, do so, without weakening the check. If not, give up.';
  return code === 'SETUP_FAILED' && base_fails === false
    ? 'It works on the base, so mend what you changed.'
    : REMEDIES[code];
}

/** What to ask of the agent, if the refusal is one that it can mend. */
export function repairOf({ code, message, details }: Refusal): FollowUp | undefined {
  const remedy = remedyFor(code, details);
  if (!remedy || details.message_rejected) return undefined;
  const isConflict = code === 'MERGE_CONFLICT';
  return {
    title: `${code}: ${isConflict ? 'resolve' : 'repair'} this now`,
    text: `${message}\n\n${STILL_HERE} ${remedy}`,
    doing: isConflict ? 'resolves a merge conflict' : `repairs ${code}`,
  };
}

export function changesAsked(note: string): FollowUp {
  const text = `${note}\n\n${STILL_HERE} Make those changes.`;
  return { title: 'Changes that the reviewer asked for', text, doing: 'makes the changes that were asked for' };
}

export function afterBreak(error: string): FollowUp {
  const text = `${error}\n\n${STILL_HERE} Go on from it, and run no command that waits for input or never ends.`;
  return { title: 'You were interrupted', text, doing: 'goes on after a break' };
}

export const OF_STRAYS = 'Is all of your work here?';

export function afterStrays(text: string): FollowUp {
  const rest = `${STILL_HERE} Only what is there lands. If nothing of it is missing, change nothing and say that it is done.`;
  return { title: OF_STRAYS, text: `${text}\n\n${rest}`, doing: 'is asked whether its work is all there' };
}

const OWN_QUESTION = 'Your question';

/** It stands unless `afterNews` has an answer. */
export function goOnAfter(question: string): FollowUp {
  const text = `${question}\n\nNo answer was given, but the phase may go on. Read its brief and any resolution again.`;
  return { title: OWN_QUESTION, text, doing: 'goes on after its question' };
}

/** What the agent is called back for, once it has news too. The prompt has the new brief. */
export function afterNews(request: FollowUp | undefined, { answers, brief_changed }: News): FollowUp | undefined {
  if (answers && (!request || request.title === OWN_QUESTION))
    return { title: 'The answer to your question', text: answersText(answers), doing: 'goes on with the answer' };
  return request ?? (brief_changed && NEW_BRIEF);
}

export const NEW_BRIEF: FollowUp = {
  title: 'The brief has changed',
  text: `${STILL_HERE} Read the brief below, and make the work fit it.`,
  doing: 'goes on with the changed brief',
};

export const REPAIR_PULL_REQUEST: FollowUp = {
  title: 'Your pull request needs a repair',
  text: 'Your work is in a pull request, and in the current directory. See to the feedback on it.',
  doing: 'repairs its pull request',
};

export const VERDICT_WANTED: FollowUp = {
  title: 'Your verdict is missing',
  text: 'Your last message does not say whether the phase is done. Say so now, in the form below.',
  doing: 'is asked for its verdict',
};
