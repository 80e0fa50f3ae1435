import type { PhaseDetails } from '../../attempt/describe-phase.js';
import { type Asked, askPerson } from '../../operations/phase/ask-person.js';
import { type Answered, answer } from '../../operations/review/answer.js';
import { decideRules, type RulesDecided } from '../../operations/review/decide-rules.js';
import { setApproval } from '../../operations/review/set-approval.js';
import { unlock } from '../../operations/review/unlock.js';
import { paragraphs } from '../../plan/names.js';
import { answerCommand } from '../../plan/questions.js';
import type { Actions } from '../actions.js';
import { runOperation } from '../run-operation.js';
import { colour, oneLine, plain } from '../terminal.js';
import { questionLines } from './talk.js';

type Verdict = 'approved' | 'denied';

function render(phase: PhaseDetails, verdict: Verdict): string {
  const id = colour.bold(oneLine(phase.id));
  const { review, running, status } = phase;
  if (running?.workspace && review?.status === verdict) {
    const commit = review.commit.slice(0, 12);
    return verdict === 'approved'
      ? `${colour.green('Approved')} commit ${commit} of ${id}. It lands when the phase is completed.`
      : `${colour.yellow('Asked for changes')} to commit ${commit} of ${id}. The phase keeps running.`;
  }
  if (verdict === 'denied' && phase.approval_status !== 'denied')
    return `${colour.yellow('Asked for changes')} to ${id}. The phase keeps running.`;
  if (verdict === 'denied')
    return `${colour.red('Denied')} ${id}.${status === 'completed' ? '' : ' It cannot start until it is approved.'}`;
  if (phase.approved_via === 'agent') return `Recorded an agent's approval of ${id}.`;
  return `${colour.green('Approved')} ${id}${status === 'deferred' ? ' for later: it is deferred' : ''}.`;
}

function renderRules({ approved, changes, kept }: RulesDecided): string {
  if (changes.length === 0) return 'No loosened rule waits for a person.';
  const lines = changes.map((change) => `  ${oneLine(change)}`).join('\n');
  if (approved) return `${colour.green('Approved')}, and now in force:\n${lines}`;
  return `${colour.red('Undone')} in the files:\n${lines}\nTheir text from before is kept in ${kept.join(' and ')}.`;
}

function deciding(verdict: Verdict): Actions[string] {
  return (command, { note, mode, seen, rules }, phase_id) => {
    if (rules && (phase_id !== undefined || mode)) command.error('error: --rules takes no phase and no mode');
    if (rules) return runOperation(command, decideRules, { approved: verdict === 'approved', note, seen }, renderRules);
    if (phase_id === undefined) command.error("error: missing required argument 'id'");
    const args = { phase_id, approval_status: verdict, approval_mode: mode, note, seen };
    return runOperation(command, setApproval, args, (phase) => render(phase, verdict));
  };
}

function renderUnlock({ id, status }: PhaseDetails): string {
  return `${colour.green('Unlocked')} ${colour.bold(oneLine(id))}. It is ${status}, with a new set of attempts.`;
}

function renderAsked({ phase_id, answer, answered_via, already }: Asked): string {
  const lead = answered_via === 'agent' ? 'Answered by a program:' : 'Answered:';
  if (answer !== undefined) return `${colour.green(lead)} ${plain(answer)}`;
  const how = `A person answers with: ${oneLine(answerCommand(phase_id))}`;
  return `${already ? 'Already asked' : colour.green('Asked')} for ${colour.bold(oneLine(phase_id))}. ${how}`;
}

function renderAnswered({ phase_id, question, status, open_questions, already }: Answered): string {
  const verb = already ? 'Already answered' : colour.green('Answered');
  const when =
    { in_progress: 'in its next reply', completed: '', skipped: '' }[status as string] ?? 'when the phase starts';
  return paragraphs(
    `${verb} ${colour.bold(oneLine(phase_id))}: ${oneLine(question)}${when && `\nIts agent gets the answer ${when}.`}`,
    questionLines(open_questions),
  );
}

export const ACTIONS = {
  ask: (command, { option = [], options = [] }, phase_id, ...words) =>
    runOperation(
      command,
      askPerson,
      { phase_id, question: words.join(' '), options: [...option, ...options] },
      renderAsked,
    ),
  answer: (command, _flags, phase_id, ...words) =>
    runOperation(command, answer, { phase_id, answer: words.join(' ') }, renderAnswered),
  approve: deciding('approved'),
  deny: deciding('denied'),
  unlock: (command, { note }, phase_id) => runOperation(command, unlock, { phase_id, note }, renderUnlock),
} satisfies Actions;
