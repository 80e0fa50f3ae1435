// @module-tag slow
import { expect, test } from 'vitest';
import { Repo, tempFolder } from '../../support/repo.js';
import { startDashboard } from './dashboard.js';

const APPROVE = { phase_id: 'a', approval_status: 'approved' };

test('every request needs the token, assets too', async () => {
  const repo = Repo.create({ phases: ['a'] });
  const { url, token, send, post } = await startDashboard(repo);

  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{48}$/);
  for (const path of ['/', '/main.js', '/main.css', '/icon.svg', '/api/board']) {
    expect((await send(path)).status, path).toBe(200);
    for (const query of [{}, { token: '' }, { token: token.slice(1) }, { token: `x${token.slice(1)}` }])
      expect((await send(path, { query })).status, path).toBe(401);
  }
  expect((await post('set_approval', APPROVE, { query: {} })).status).toBe(401);
  expect(repo.git('status', '--porcelain')).toBe('');
});

test('a foreign Host or Origin is refused, even with the token', async () => {
  const repo = Repo.create({ phases: ['a'] });
  const { port, send, post } = await startDashboard(repo);

  for (const headers of [
    { host: `example.com:${port}` },
    { host: `127.0.0.1.example.com:${port}` },
    { host: '127.0.0.1' },
    { origin: 'http://example.com' },
    { origin: `http://127.0.0.1:${port + 1}` },
    { origin: 'null' },
  ]) {
    expect((await send('/', { headers })).status).toBe(403);
    expect((await post('set_approval', APPROVE, { headers })).status).toBe(403);
  }
  expect(repo.git('status', '--porcelain')).toBe('');
  const headers = { host: `localhost:${port}`, origin: `http://localhost:${port}` };
  expect((await post('set_approval', APPROVE, { headers })).status).toBe(200);
});

test('the page may load only its own files, and nothing else is served or changed by a GET', async () => {
  const repo = Repo.create({ phases: ['a'] });
  const { token, send } = await startDashboard(repo);
  const { headers } = await send('/');

  expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(headers['content-security-policy']).not.toMatch(/unsafe|http|\*/);
  expect(headers).toMatchObject({ 'referrer-policy': 'no-referrer', 'cache-control': 'no-store' });
  for (const path of ['/PLAN.md', '/../package.json', '//main.js', '/api/constructor', '/api/set_approval'])
    expect((await send(path, { query: { token, ...APPROVE } })).status, path).toBe(404);
  expect(repo.git('status', '--porcelain')).toBe('');
});

test('a body that is too large, not JSON or not the arguments is refused, and the server goes on', async () => {
  const { post, act, read } = await startDashboard(Repo.create({ phases: ['a'] }));

  expect((await post('set_approval', { ...APPROVE, note: 'x'.repeat(70_000) })).status).toBe(413);
  expect((await post('set_approval', APPROVE, { headers: { 'content-type': 'text/plain' } })).status).toBe(415);
  expect((await post('set_approval', APPROVE, { body: '{"phase_id":' })).status).toBe(400);
  expect((await act('set_approval', [1])).error.code).toBe('INVALID_ARGUMENT');
  expect((await read('panel', { phase_id: 'b' })).error.code).toBe('PHASE_NOT_FOUND');
  expect((await read('board')).cards[0].approval).toBeUndefined();
});

test('an unchanged answer is not sent again, and a hand edit is', async () => {
  const repo = Repo.create({ phases: ['a'] });
  const { send } = await startDashboard(repo);
  const headers = { 'if-none-match': (await send('/api/board')).headers.etag };

  expect(await send('/api/board', { headers })).toMatchObject({ status: 304, text: '' });
  repo.edit('PLAN.md', 'Phase a', 'Phase z');
  expect((await send('/api/board', { headers })).text).toContain('Phase z');
});

test('a taken port, a bad port and a missing repository are explained; Ctrl-C frees the port', async () => {
  const repo = Repo.create({ phases: ['a'] });
  const first = await startDashboard(repo, { args: ['--port', '0'] });
  const args = ['--port', String(first.port)];

  expect(repo.cli(['ui', ...args])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining(`Port ${first.port} is in use`),
  });
  for (const port of ['65536', '-1', 'http', '']) expect(repo.cli(['ui', '--port', port]).status).toBe(2);
  expect(repo.cli(['ui', '--json'], { cwd: tempFolder() }).json.error.code).toBe('NOT_A_REPO');
  await first.send('/');
  expect(await first.stop()).toBe(0);
  const second = await startDashboard(repo, { args });
  expect(second.port).toBe(first.port);
  expect(second.token).not.toBe(first.token);
});
