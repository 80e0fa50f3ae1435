import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { until } from '../support/background.js';
import { tempFolder } from '../support/repo.js';
import { program } from './programs.js';

const [PORT, NOBODY] = [3000, 65534];
export const SITE = `http://127.0.0.1:${PORT}`;

const settings = (folder) => `RUN_USER = nobody
WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${PORT}
ROOT_URL = ${SITE}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
PATH = ${folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[cron.update_checker]
ENABLED = false
[api]
MAX_RESPONSE_ITEMS = 1
`;

/** Gitea refuses root. Someone who is root only in the tests' namespace has no other user to become, but can shed the name. */
function asNobody(folder) {
  if (/^\s*0\s+\d+\s+1\s*$/.test(readFileSync('/proc/self/uid_map', 'utf8')))
    return ['unshare', `--map-user=${NOBODY}`, `--map-group=${NOBODY}`];
  execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, folder]);
  return ['setpriv', `--reuid=${NOBODY}`, `--regid=${NOBODY}`, '--clear-groups'];
}

/** A real Gitea on loopback, whose lists have one item to a page. It gives a token and an API client for each user. */
export async function startGitea(...names) {
  const folder = tempFolder();
  copyFileSync(program('gitea'), join(folder, 'gitea'));
  writeFileSync(join(folder, 'app.ini'), settings(folder));
  const [wrapper, ...start] = [...asNobody(folder), join(folder, 'gitea'), '--config', join(folder, 'app.ini')];
  const options = { cwd: folder, env: { PATH: process.env.PATH, HOME: folder, USER: 'nobody' }, encoding: 'utf8' };
  const gitea = (line) => execFileSync(wrapper, [...start, ...line.split(' ')], options).trim();
  gitea('migrate');
  const users = names.map((name) => {
    gitea(
      `admin user create --username ${name} --email ${name}@example.com --random-password --must-change-password=false`,
    );
    const token = gitea(`admin user generate-access-token --username ${name} --scopes all --raw`);
    const send = (method, path, body) =>
      fetch(`${SITE}/api/v1/${path}`, {
        method,
        headers: { authorization: `token ${token}`, 'content-type': 'application/json' },
        body: body && JSON.stringify(body),
      });
    async function api(...request) {
      const response = await send(...request);
      const text = await response.text();
      expect(response.ok, `${request[1]}: ${response.status} ${text}`).toBe(true);
      return text && JSON.parse(text);
    }
    const tokenFor = (scopes) =>
      gitea(`admin user generate-access-token --username ${name} --token-name narrow --scopes ${scopes} --raw`);
    return { token, send, api, tokenFor };
  });
  const server = spawn(wrapper, [...start, 'web'], { ...options, stdio: ['ignore', 'ignore', 'inherit'] });
  const ended = once(server, 'exit');
  onTestFinished(() => server.kill('SIGKILL') && ended.then(() => {}));
  await until(() =>
    users[0].send('GET', 'user').then(
      ({ ok }) => ok,
      () => false,
    ),
  );
  return users;
}
