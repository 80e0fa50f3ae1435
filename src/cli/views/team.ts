import { type PullRequestNews, standingOf } from '../../attempt/feedback.js';
import type { Reply } from '../../engine/operation.js';
import { sync } from '../../operations/exchange/sync.js';
import { type DrivenKind, runMergeDriver, setUpMergeDriver } from '../../operations/setup/merge-driver.js';
import { commandFor } from '../../plan/shell-words.js';
import type { Actions } from '../actions.js';
import { runOperation } from '../run-operation.js';
import { oneLine } from '../terminal.js';

const MERGES = 'merges PLAN.md by phase and AGENTS.md by entry in this clone.';

function waitingLine(id: string, news: PullRequestNews | undefined): string {
  if (!news) return `${id} waits for its pull request.`;
  if (news.feedback.length === 0 && news.state !== 'merged') return `${id} waits for its pull request: ${news.url}`;
  return `${id}: ${standingOf(news)}. See: ${commandFor('show', id)}`;
}

function renderSync(reply: Reply<typeof sync>): string {
  const news = reply.changed ? `updated from ${reply.remote}` : 'unchanged';
  const lines = [
    `${reply.base} is at ${reply.commit?.slice(0, 12)}, ${reply.pushed ? `pushed to ${reply.remote}` : news}.`,
    ...reply.completed.map((id) => `Completed ${id}: its pull request is merged.`),
    ...reply.waiting.map((id) =>
      waitingLine(
        id,
        reply.pull_requests?.find(({ phase_id }) => phase_id === id),
      ),
    ),
    ...reply.running.map(({ id, owner }) => `${id} is running: ${owner}.`),
  ];
  if (reply.merge_driver_installed) lines.push(`git pull now ${MERGES}`);
  return lines.map(oneLine).join('\n');
}

export const ACTIONS = {
  sync: (command) => runOperation(command, sync, {}, renderSync),
  async 'merge-driver'(command, { install }, kind, ancestor, ours, theirs) {
    if (install) return runOperation(command, setUpMergeDriver, {}, () => `git pull ${MERGES}`);
    if (!kind || !ancestor || !ours || !theirs) command.error('error: give --install, or a kind and three files');
    const file = kind === 'plan' ? 'PLAN.md' : 'AGENTS.md';
    const clashes = await runMergeDriver(kind as DrivenKind, ancestor, ours, theirs);
    for (const clash of clashes) process.stderr.write(`${file}: ${oneLine(clash)}. Check the file, then git add it.\n`);
    if (clashes.length > 0) process.exitCode = 1;
  },
} satisfies Actions;
