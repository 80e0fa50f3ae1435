import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { CLI } from '../../support/repo.js';

/** A running `phaseline ui`, which is stopped when the test ends. */
export async function startDashboard(repo, { args = [], env = {}, command = [process.execPath, CLI] } = {}) {
  const options = { cwd: repo.root, env: { ...repo.env, ...env } };
  const child = spawn(command[0], [...command.slice(1), 'ui', '--json', ...args], options);
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill('SIGINT');
    child.kill('SIGCONT');
    return (await exited)[0];
  };
  onTestFinished(stop);
  const { value } = await createInterface(child.stdout)[Symbol.asyncIterator]().next();
  const { url, port } = JSON.parse(value);
  const token = new URL(url).searchParams.get('token');

  /** Unlike fetch, this sends any Host and Origin that it is given. */
  const send = async (path, { query = { token }, method = 'GET', headers = {}, body } = {}) => {
    const sent = request({ host: '127.0.0.1', port, path: `${path}?${new URLSearchParams(query)}`, method, headers });
    const [response] = await once(sent.end(body), 'response');
    return { status: response.statusCode, headers: response.headers, text: await text(response) };
  };
  const read = async (name, query = {}) =>
    JSON.parse((await send(`/api/${name}`, { query: { ...query, token } })).text);
  const post = (name, json, { headers, ...rest } = {}) =>
    send(`/api/${name}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json', ...headers },
      body: JSON.stringify(json),
      ...rest,
    });
  const act = async (name, json) => JSON.parse((await post(name, json)).text);
  return { url, port, token, child, stop, send, read, post, act };
}
