import { type ExecFileException, execFile } from 'node:child_process';
import { Refusal } from '../../plan/refusal.js';
import { afterAwake } from '../../system/awake.js';
import { cleanEnvironment } from '../../system/environment.js';
import { ifPossible } from '../../system/if-possible.js';
import type { Address } from './address.js';
import { type Answer, type Line, PATIENCE, unreachable } from './api.js';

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

/** What `gh api --include` prints, whatever the status. */
function answerIn(output: string): Answer | undefined {
  const [start, status, fields = ''] = /^HTTP\/\S+ (\d{3}).*\r?\n((?:.+\r?\n)*)\r?\n/.exec(output) ?? [];
  if (!start) return undefined;
  const headers = new Headers();
  for (const [, key = '', value = ''] of fields.matchAll(/^([\w-]+): (.*)/gm))
    ifPossible(() => headers.append(key, value));
  return { status: Number(status), headers, text: output.slice(start.length) };
}

/** GitHub through the person's `gh`, which alone knows their token. */
export function lineThroughGh({ site, owner, name: repository }: Address, stopping: AbortSignal): Line {
  const host = new URL(site).host.replace(/^(ssh|www)\.(?=github\.com$)/, '');
  const name = `GitHub at ${host}`;
  const login = `Log in: gh auth login --hostname ${host}`;

  function failureOf(error: ExecFileException | null, stderr: string): Refusal {
    if (error?.code === 'ENOENT') {
      const hint = `Install it from https://cli.github.com. ${login}`;
      return new Refusal('FORGE_FAILED', 'forge: github needs the program gh, which is not on the PATH.', hint);
    }
    if (error?.code === EXIT_WITHOUT_LOGIN) return new Refusal('FORGE_FAILED', `gh has no token for ${host}.`, login);
    const hint = `Check the network. If ${host} is only an SSH alias: git config phaseline.forgeUrl https://github.com`;
    return unreachable(name, error?.killed ? 'it did not answer in time.' : stderr || 'gh gave no answer.', hint);
  }

  const send: Line['send'] = (method, path, body) =>
    new Promise((resolve, reject) => {
      const input = body ? ['--input', '-'] : [];
      const args = ['api', '--include', '--method', method, ...input, `repos/${owner}/${repository}/${path}`];
      const env = { ...cleanEnvironment(), ...QUIET, GH_HOST: host };
      const options = { env, signal: stopping, maxBuffer: 2 ** 26, windowsHide: true };
      const child = execFile('gh', args, options, (error, stdout, stderr) => {
        limit.cancel();
        const answer = answerIn(stdout);
        // An answer that broke off has a good status too.
        if (answer && (!error || answer.status >= 300)) resolve(answer);
        else reject(failureOf(error, stderr));
      });
      const limit = afterAwake(PATIENCE, () => {
        // A child of its own may hold the pipes open, and the callback waits for them.
        for (const pipe of [child.stdout, child.stderr]) pipe?.destroy();
        child.kill();
      });
      child.stdin?.on('error', () => {}).end(body && JSON.stringify(body));
    });
  return { name, login, pageSize: 'per_page=100', send };
}
