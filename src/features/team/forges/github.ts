/** The adapter for GitHub, through the person's `gh`, which alone knows their token. */

import { type ExecFileException, execFile } from 'node:child_process';
import { z } from 'zod';
import { paragraphs } from '../../../model/names.js';
import { Refusal } from '../../../model/refusal.js';
import { afterAwake } from '../../../platform/awake-clock.js';
import { ifPossible } from '../../../platform/if-possible.js';
import { cleanEnvironment } from '../../../platform/process/environment.js';
import type { ForgeAddress } from './address.js';
import type { FailedCheck, Forge, PullRequest, ReviewComment } from './forge.js';
import * as dialect from './github-dialect.js';
import { forgeUnreachable, type HttpReply, REQUEST_TIMEOUT, RestClient, type Transport } from './rest-client.js';

/** A person's own settings could colour the output, or log each request. */
const QUIET = {
  GH_PROMPT_DISABLED: '1',
  GH_NO_UPDATE_NOTIFIER: '1',
  GH_FORCE_TTY: '',
  GH_DEBUG: '0',
  CLICOLOR_FORCE: '0',
  NO_COLOR: '1',
};
const EXIT_WITHOUT_LOGIN = 4;
const MEMBERS = ['OWNER', 'MEMBER', 'COLLABORATOR'];
const MOST_LOGS = 3;
const LOG_LINES = 60;

const { maybeText, maybeNumber } = dialect;
const checkRun = z.object({
  id: z.int(),
  name: z.string(),
  conclusion: maybeText,
  html_url: maybeText,
  app: z.object({ slug: maybeText }).nullish(),
  output: z.object({ title: maybeText, summary: maybeText, text: maybeText }).nullish(),
});
const checkRuns = z.object({ check_runs: z.array(checkRun) }).transform(({ check_runs }) => check_runs);
const ownFields = { original_line: maybeNumber, author_association: maybeText, pull_request_review_id: maybeNumber };
const comments = dialect.pageOf(dialect.commentReply.extend(ownFields));

/** What `gh api --include` prints, whatever the status. */
function replyIn(output: string): HttpReply | undefined {
  const [start, status, fields = ''] = /^HTTP\/\S+ (\d{3}).*\r?\n((?:.+\r?\n)*)\r?\n/.exec(output) ?? [];
  if (!start) return undefined;
  const headers = new Headers();
  for (const [, key = '', value = ''] of fields.matchAll(/^([\w-]+): (.*)/gm))
    ifPossible(() => headers.append(key, value));
  return { status: Number(status), headers, text: output.slice(start.length) };
}

function transportTo({ site, owner, name: repository }: ForgeAddress, stopping: AbortSignal): Transport {
  const host = new URL(site).host.replace(/^(ssh|www)\.(?=github\.com$)/, '');
  const name = `GitHub at ${host}`;
  const loginHint = `Log in: gh auth login --hostname ${host}`;

  function refusalFor(error: ExecFileException | null, stderr: string): Refusal {
    if (error?.code === 'ENOENT') {
      const hint = `Install it from https://cli.github.com. ${loginHint}`;
      return new Refusal('FORGE_FAILED', 'forge: github needs the program gh, which is not on the PATH.', hint);
    }
    if (error?.code === EXIT_WITHOUT_LOGIN)
      return new Refusal('FORGE_FAILED', `gh has no token for ${host}.`, loginHint);
    const hint = `Check the network. If ${host} is only an SSH alias: git config phaseline.forgeUrl https://github.com`;
    return forgeUnreachable(name, error?.killed ? 'it did not answer in time.' : stderr || 'gh gave no answer.', hint);
  }

  const send: Transport['send'] = (method, path, body) =>
    new Promise((resolve, reject) => {
      const input = body ? ['--input', '-'] : [];
      const args = ['api', '--include', '--method', method, ...input, `repos/${owner}/${repository}/${path}`];
      const env = { ...cleanEnvironment(), ...QUIET, GH_HOST: host };
      const options = { env, signal: stopping, maxBuffer: 2 ** 26, windowsHide: true };
      const child = execFile('gh', args, options, (error, stdout, stderr) => {
        limit.cancel();
        const reply = replyIn(stdout);
        // A reply that broke off has a good status too.
        if (reply && (!error || reply.status >= 300)) resolve(reply);
        else reject(refusalFor(error, stderr));
      });
      const limit = afterAwake(REQUEST_TIMEOUT, () => {
        // A child of its own may hold the pipes open, and the callback waits for them.
        for (const pipe of [child.stdout, child.stderr]) pipe?.destroy();
        child.kill();
      });
      child.stdin?.on('error', () => {}).end(body && JSON.stringify(body));
    });
  return { name, loginHint, pageSize: 'per_page=100', send };
}

/** The lines up to a job's last error, after which it only cleans up. A log may have expired, or be closed to the token. */
async function logOf(api: RestClient, job: number): Promise<string> {
  const reply = await api.send('GET', `actions/jobs/${job}/logs`).catch((error: unknown) => {
    if (!(error instanceof Refusal) || error.details.retry_at) throw error;
  });
  const lines = (reply?.text ?? '').trimEnd().split(/\r?\n/);
  const end = lines.findLastIndex((line) => line.includes('##[error]')) + 1 || lines.length;
  const tail = lines.slice(Math.max(0, end - LOG_LINES), end);
  return tail.map((line) => line.replace(/^\ufeff?\d{4}-\S+Z /, '')).join('\n');
}

async function commentsOn(api: RestClient, { number, isPublic }: PullRequest): Promise<ReviewComment[]> {
  const reviews = await api.all(comments, `pulls/${number}/reviews`);
  const unsent = new Set(reviews.filter(({ state }) => state === 'PENDING').map(({ id }) => id));
  const onLines = await api.all(comments, `pulls/${number}/comments`);
  const sent = onLines.filter(({ pull_request_review_id }) => !unsent.has(pull_request_review_id ?? 0));
  return [...reviews, ...sent, ...(await api.all(comments, `issues/${number}/comments`))].flatMap((each) => {
    const isOutsider = each.user?.type === 'Bot' || (isPublic && !MEMBERS.includes(each.author_association ?? ''));
    return dialect.commentFrom({ ...each, line: each.line || each.original_line }, isOutsider);
  });
}

export function github(address: ForgeAddress, stopping: AbortSignal): Forge {
  const api = new RestClient(transportTo(address, stopping));
  return {
    ...dialect.pullRoutes(api, (branch) => `head=${address.owner}%3A${encodeURIComponent(branch)}`),
    comments: (pull) => commentsOn(api, pull),
    async failedChecks({ head }, known) {
      const runs = await api.all(checkRuns, `commits/${head}/check-runs`);
      const failed: FailedCheck[] = [];
      for (const { id, name, conclusion, html_url: url, app, output } of runs) {
        if (conclusion !== 'failure' && conclusion !== 'timed_out') continue;
        const earlier = known.find((check) => url && check.url === url);
        const log = !earlier && app?.slug === 'github-actions' && failed.length < MOST_LOGS && (await logOf(api, id));
        const text = earlier?.text ?? paragraphs(output?.title ?? '', output?.summary ?? '', output?.text ?? '', log);
        failed.push({ name, text, url });
      }
      return [...failed, ...(await dialect.failedStatuses(api, head))];
    },
  };
}
