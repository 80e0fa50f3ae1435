import type { Command, OptionValues } from 'commander';
import { Call } from '../../engine/call.js';
import type { Reply } from '../../engine/operation.js';
import { openHistory } from '../../operations/history/open.js';
import { prune } from '../../operations/history/prune.js';
import { continueSession, listHistorySessions, newSession } from '../../operations/history/sessions.js';
import { counted } from '../../plan/names.js';
import { Refusal } from '../../plan/refusal.js';
import type { Actions } from '../actions.js';
import { askLine } from '../ask-line.js';
import { canAsk, projectFor, runOperation, wantsJson } from '../run-operation.js';
import { oneLine, print } from '../terminal.js';
import { sessionLine } from './views.js';

const NO_SESSIONS = 'There is no history session yet.';

async function pickSession(command: Command): Promise<string | undefined> {
  const { project, caller } = await projectFor(command, true);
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
    const answer = await askLine(`Continue which? (1-${sessions.length} or an id; Enter to cancel) `);
    if (!answer) return undefined;
    // One or two digits are a row's number, never the start of an id.
    if (!/^\d{1,2}$/.test(answer)) return answer;
    const picked = sessions[Number(answer) - 1];
    if (picked) return picked.id;
  }
}

function showAttempts(verb: string, attempts: Reply<typeof prune>['kept_attempts']): string[] {
  const rows = attempts.map(
    ({ ref, commit, date }) => `  ${oneLine(`${commit.slice(0, 12)} ${date.slice(0, 10)} ${ref}`)}`,
  );
  return rows.length > 0 ? [`${verb} ${counted(rows.length, 'saved attempt')} of that age:`, ...rows] : [];
}

async function pruneHistory(command: Command, { olderThan: older_than, yes, dryRun }: OptionValues): Promise<void> {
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
  const answer = await askLine('They are the only copy of that work. Drop them? (y/N) ');
  if (!/^y(es)?$/i.test(answer ?? '')) return print('They were kept.');
  await runOperation(command, prune, { older_than, drop_attempts: true, only }, ({ dropped_attempts }) => {
    return `Dropped ${counted(dropped_attempts.length, 'saved attempt')}.`;
  });
}

export const ACTIONS = {
  list(command) {
    return runOperation(command, listHistorySessions, { limit: command.optsWithGlobals().limit }, ({ sessions }) => {
      return sessions.map(sessionLine).join('\n') || NO_SESSIONS;
    });
  },
  new: (command, { model }) =>
    runOperation(command, newSession, { model }, ({ session, previous }) => {
      const back = previous ? `\nTo return: phaseline history continue ${previous}` : '';
      return `Began history session ${session}.${back}`;
    }),
  async continue(command, _flags, id) {
    const session = id ?? command.optsWithGlobals().session ?? (await pickSession(command));
    if (session === undefined) return;
    await runOperation(command, continueSession, { session }, (now) => `Continuing history session ${now.session}.`);
  },
  prune: pruneHistory,
} satisfies Actions;
