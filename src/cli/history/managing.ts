import { createInterface } from 'node:readline';
import type { Command } from 'commander';
import { Refusal } from '../../plan/refusal.js';
import { Call } from '../../workflow/call/call.js';
import type { Reply } from '../../workflow/call/operation.js';
import { openHistory } from '../../workflow/history/open.js';
import { prune } from '../../workflow/history/prune.js';
import { continueSession, listSessions, newSession } from '../../workflow/history/sessions.js';
import { openProject, runOperation, wantsJson } from '../run-operation.js';
import { counted, oneLine, print } from '../terminal.js';
import { sessionLine } from './views.js';

const NO_SESSIONS = 'There is no history session yet.';

function canAsk(command: Command): boolean {
  return process.stdin.isTTY === true && process.stdout.isTTY === true && !wantsJson(command);
}

/** Ctrl-C and Ctrl-D give an empty answer. */
function ask(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  return new Promise((resolve) => {
    terminal.once('close', () => resolve(''));
    terminal.question(question, (answer) => {
      resolve(answer.trim());
      terminal.close();
    });
  });
}

export async function printSessions(command: Command): Promise<void> {
  const { limit } = command.optsWithGlobals<{ limit?: number }>();
  await runOperation(
    command,
    listSessions,
    { limit },
    ({ sessions }) => sessions.map(sessionLine).join('\n') || NO_SESSIONS,
  );
}

export async function beginSession(command: Command, model: string | undefined): Promise<void> {
  await runOperation(command, newSession, { model }, ({ session, previous }) => {
    const back = previous ? `\nTo return: phaseline history continue ${previous}` : '';
    return `Began history session ${session}.${back}`;
  });
}

async function pickSession(command: Command): Promise<string | undefined> {
  const { project, caller } = await openProject(command, true);
  const sessions = (await openHistory(project, new Call('history', {}, caller))).listSessions();
  if (sessions.length === 0) throw new Refusal('INVALID_ARGUMENT', NO_SESSIONS, 'The first change begins one.');
  if (!wantsJson(command))
    print(sessions.map((session, at) => `${String(at + 1).padStart(2)} ${sessionLine(session)}`).join('\n'));
  if (!canAsk(command)) {
    const message = 'No session was named, and there is no terminal to ask on.';
    throw new Refusal('INVALID_ARGUMENT', message, 'Run: phaseline history continue <id>', {
      sessions: sessions.map(({ id }) => id),
    });
  }
  for (;;) {
    const answer = await ask(`Continue which? (1-${sessions.length} or an id; Enter to cancel) `);
    if (answer === '') return undefined;
    // One or two digits are a row's number, never the start of an id.
    if (!/^\d{1,2}$/.test(answer)) return answer;
    const picked = sessions[Number(answer) - 1];
    if (picked) return picked.id;
  }
}

export async function takeUpSession(command: Command, named: string | undefined): Promise<void> {
  const session = named ?? (await pickSession(command));
  if (session !== undefined)
    await runOperation(
      command,
      continueSession,
      { session },
      (reply) => `Continuing history session ${reply.session}.`,
    );
}

function showAttempts(verb: string, attempts: Reply<typeof prune>['kept_attempts']): string[] {
  const rows = attempts.map(
    ({ ref, commit, date }) => `  ${oneLine(`${commit.slice(0, 12)} ${date.slice(0, 10)} ${ref}`)}`,
  );
  return rows.length > 0 ? [`${verb} ${counted(rows.length, 'saved attempt')} of that age:`, ...rows] : [];
}

export async function pruneHistory(
  command: Command,
  options: { olderThan: string; yes?: boolean; dryRun?: boolean },
): Promise<void> {
  const { olderThan: older_than, yes, dryRun } = options;
  const asking = canAsk(command) && !dryRun;
  const reply = await runOperation(command, prune, { older_than, drop_attempts: yes, dry_run: dryRun }, (pruned) => {
    const { sessions, dropped_attempts, kept_attempts } = pruned;
    const deleted = `${dryRun ? 'Would delete' : 'Deleted'} ${counted(sessions.length, 'history session')}: ${sessions.join(', ')}`;
    return [
      sessions.length > 0 ? deleted : 'No history session to delete; the current one always stays.',
      ...showAttempts(dryRun ? 'Would drop' : 'Dropped', dropped_attempts),
      ...showAttempts('Found', kept_attempts),
      ...(kept_attempts.length > 0 && !asking ? ['They were kept. To drop them too, add --yes.'] : []),
    ].join('\n');
  });
  const only = reply?.kept_attempts.map(({ ref }) => ref) ?? [];
  if (!asking || only.length === 0) return;
  if (!/^y(es)?$/i.test(await ask('They are the only copy of that work. Drop them? (y/N) '))) print('They were kept.');
  else {
    await runOperation(
      command,
      prune,
      { older_than, drop_attempts: true, only },
      ({ dropped_attempts }) => `Dropped ${counted(dropped_attempts.length, 'saved attempt')}.`,
    );
  }
}
