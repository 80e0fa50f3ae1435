import { z } from 'zod';
import { paragraphs } from '../../plan/names.js';
import { Refusal } from '../../plan/refusal.js';
import type { Remark } from '../../store/pull-requests.js';
import type { Address } from './address.js';
import { Api } from './api.js';
import type { Dialect } from './forge.js';
import { lineThroughGh } from './gh.js';
import { type Comment, comments, failedCheck, failedStatuses, remarksIn, statuses } from './replies.js';

const text = z.string().nullish();
const checkRun = z.object({
  id: z.int(),
  name: z.string(),
  conclusion: text,
  html_url: text,
  app: z.object({ slug: text }).nullish(),
  output: z.object({ title: text, summary: text, text }).nullish(),
});
const checkRuns = z.object({ check_runs: z.array(checkRun) }).transform(({ check_runs }) => check_runs);

const MEMBERS = ['OWNER', 'MEMBER', 'COLLABORATOR'];
const MOST_LOGS = 3;
const LOG_LINES = 60;

/** The lines up to a job's last error, after which it only cleans up. A log may have expired, or be closed to the token. */
async function logOf(api: Api, job: number): Promise<string> {
  const answer = await api.send('GET', `actions/jobs/${job}/logs`).catch((error: unknown) => {
    if (!(error instanceof Refusal) || error.details.retry_at) throw error;
  });
  const lines = (answer?.text ?? '').trimEnd().split(/\r?\n/);
  const end = lines.findLastIndex((line) => line.includes('##[error]')) + 1 || lines.length;
  const tail = lines.slice(Math.max(0, end - LOG_LINES), end);
  return tail.map((line) => line.replace(/^\ufeff?\d{4}-\S+Z /, '')).join('\n');
}

async function failedRuns(api: Api, head: string, known: readonly Remark[]): Promise<Remark[]> {
  const runs = await api.all(checkRuns, `commits/${head}/check-runs`);
  const remarks: Remark[] = [];
  for (const { id, name, conclusion, html_url, app, output } of runs) {
    if (conclusion !== 'failure' && conclusion !== 'timed_out') continue;
    const earlier = known.find((remark) => html_url && remark.url === html_url);
    const log = !earlier && app?.slug === 'github-actions' && remarks.length < MOST_LOGS && (await logOf(api, id));
    const words = paragraphs(output?.title ?? '', output?.summary ?? '', output?.text ?? '', log);
    remarks.push(failedCheck(name, earlier?.text ?? words, html_url));
  }
  return remarks;
}

export function github(address: Address, stopping: AbortSignal): Dialect {
  const api = new Api(lineThroughGh(address, stopping));
  return {
    api,
    narrow: (branch) => `head=${address.owner}%3A${encodeURIComponent(branch)}`,
    async remarksOn({ number, head, base }, known) {
      const checks = [
        ...(await failedRuns(api, head.sha, known)),
        ...failedStatuses(await api.all(statuses, `commits/${head.sha}/statuses`)),
      ];
      const reviews = await api.all(comments, `pulls/${number}/reviews`);
      const unsent = new Set(reviews.filter(({ state }) => state === 'PENDING').map(({ id }) => id));
      const onLines = await api.all(comments, `pulls/${number}/comments`);
      const said = [
        ...reviews,
        ...onLines.filter(({ pull_request_review_id }) => !unsent.has(pull_request_review_id ?? 0)),
        ...(await api.all(comments, `issues/${number}/comments`)),
      ];
      const isOutsider = ({ user, author_association }: Comment): boolean =>
        user?.type === 'Bot' || (base.repo?.private === false && !MEMBERS.includes(author_association ?? ''));
      return [...checks, ...remarksIn(said, isOutsider)];
    },
  };
}
