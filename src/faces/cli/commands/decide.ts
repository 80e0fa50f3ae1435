import { Option } from 'commander';
import { decideRules, type RulesDecided, setApproval, unlock } from '../../../features/reviews/decisions.js';
import { type Answered, type Asked, answer, askPerson } from '../../../features/reviews/questions.js';
import { answerCommand } from '../../../model/audit/questions.js';
import { paragraphs } from '../../../model/names.js';
import { APPROVAL_MODES } from '../../../model/phase.js';
import type { PhaseDetails } from '../../../work/attempt/describe-phase.js';
import type { CliCommand } from '../command.js';
import type { CliContext } from '../context.js';
import { bold, colour, oneLine, plain } from '../terminal/output.js';
import { questionLines } from '../views/phase.js';

const SEEN = ['--seen <hash>', 'refuse if it has changed since phaseline diff or status gave this hash'] as const;

export function addCommands({ add }: CliCommand): void {
  add('approve [id]', 'Let a phase start, its commit land, or a rule loosen.')
    .description('Let a phase start. For a running phase this is the review of its latest commit.')
    .option('--note <text>', 'a note for the agent and the audit log')
    .choice('--mode <mode>', 'delayed defers the phase', APPROVAL_MODES)
    .addOption(new Option('--later', 'short for --mode delayed').implies({ mode: 'delayed' }))
    .option('--rules', 'accept what was loosened in SPEC.md and PLAN.md while an agent was at work')
    .option(...SEEN)
    .examples('approve api', 'approve --rules', 'approve docs --later --note "After the release"')
    .does((cli, phase_id) => decide(cli, 'approved', phase_id));
  add('deny [id]', 'Refuse a phase, or ask for changes to its work.')
    .description('Keep a phase from starting. For a running phase this asks for changes, and its agent gets the note.')
    .option('--note <text>', 'why, or what to change')
    .option('--rules', 'undo what was loosened in SPEC.md and PLAN.md while an agent was at work')
    .option(...SEEN)
    .examples('deny api --note "Keep the v1 routes"', 'deny --rules')
    .does((cli, phase_id) => decide(cli, 'denied', phase_id));
  add('ask <id> <question...>', 'Put a question about a phase to the person.')
    .description(
      'Put a question about a phase to the person. It shows in status, and run leaves the phase until it is answered.',
    )
    .option('-o, --option <text...>', 'the answers to choose from')
    .examples('ask api "Which port?" --option 80 --option 8080')
    .does((cli, phase_id, ...words) =>
      cli.run(askPerson, { phase_id, question: words.join(' '), options: cli.flags.option ?? [] }, renderAsked),
    );
  add('answer <id> <text...>', "Answer a phase's question.")
    .description("Answer a phase's oldest open question. With a question's id, answer that one, or change its answer.")
    .examples('answer api "Use port 8080"')
    .does((cli, phase_id, ...words) => cli.run(answer, { phase_id, answer: words.join(' ') }, renderAnswered));
  add('unlock <id>', 'Give a locked phase a new set of attempts.')
    .option('--note <text>', 'a note for the audit log')
    .examples('unlock api --note "The test database is back"')
    .does((cli, phase_id) => cli.run(unlock, { phase_id, ...cli.flags }, renderUnlock));
}

type Decision = 'approved' | 'denied';

function decide(cli: CliContext, decision: Decision, phase_id: string | undefined): Promise<unknown> {
  const { note, mode, seen, rules } = cli.flags;
  if (rules && (phase_id !== undefined || mode)) cli.wrongUsage('--rules takes no phase and no mode');
  if (rules) return cli.run(decideRules, { approved: decision === 'approved', note, seen }, renderRules);
  if (phase_id === undefined) cli.wrongUsage("missing required argument 'id'");
  const args = { phase_id, approval_status: decision, approval_mode: mode, note, seen };
  return cli.run(setApproval, args, (phase) => renderDecision(phase, decision));
}

function renderDecision(phase: PhaseDetails, decision: Decision): string {
  const id = bold(phase.id);
  const { review, running, status } = phase;
  if (running?.workspace && review?.status === decision) {
    const commit = review.commit.slice(0, 12);
    return decision === 'approved'
      ? `${colour.green('Approved')} commit ${commit} of ${id}. It lands when the phase is completed.`
      : `${colour.yellow('Asked for changes')} to commit ${commit} of ${id}. The phase keeps running.`;
  }
  if (decision === 'denied' && phase.approval_status !== 'denied')
    return `${colour.yellow('Asked for changes')} to ${id}. The phase keeps running.`;
  if (decision === 'denied')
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

function renderUnlock({ id, status }: PhaseDetails): string {
  return `${colour.green('Unlocked')} ${bold(id)}. It is ${status}, with a new set of attempts.`;
}

function renderAsked({ phase_id, answer, answered_via, already }: Asked): string {
  const lead = answered_via === 'agent' ? 'Answered by a program:' : 'Answered:';
  if (answer !== undefined) return `${colour.green(lead)} ${plain(answer)}`;
  const how = `A person answers with: ${oneLine(answerCommand(phase_id))}`;
  return `${already ? 'Already asked' : colour.green('Asked')} for ${bold(phase_id)}. ${how}`;
}

function renderAnswered({ phase_id, question, status, open_questions, already }: Answered): string {
  const verb = already ? 'Already answered' : colour.green('Answered');
  const when =
    { in_progress: 'in its next reply', completed: '', skipped: '' }[status as string] ?? 'when the phase starts';
  return paragraphs(
    `${verb} ${bold(phase_id)}: ${oneLine(question)}${when && `\nIts agent gets the answer ${when}.`}`,
    questionLines(open_questions),
  );
}
