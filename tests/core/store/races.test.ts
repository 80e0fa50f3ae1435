import { spawn } from 'node:child_process';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { Repo } from '../../support/repo.js';

const EDITOR = fileURLToPath(new URL('editor.mjs', import.meta.url));
const range = (length) => Array.from({ length }, (_, n) => n);

// The editor leaves out the saves that may have met phaseline's rename; editor-saves.test.ts covers that instant.
test.each(['append', 'in place', 'rename'])(
  'eight processes make 200 updates while a ninth saves by %s',
  { tags: 'slow' },
  async (way) => {
    const repo = Repo.create({ phases: range(200).map((n) => `p${n}`) });
    const agents = await Promise.all(range(8).map(() => repo.agent()));
    await agents[0].call('get_project_state');
    const editor = spawn(process.execPath, [EDITOR, way, process.env.PHASELINE_EDIT_PAUSE ?? '100'], {
      cwd: repo.root,
    });
    onTestFinished(() => editor.kill());
    const update = async (agent, lane) => {
      for (let n = lane; n < 200; n += 8) await agent.call('update_phase', { phase_id: `p${n}`, name: `${way} ${n}.` });
    };
    await Promise.all(agents.map(update));
    editor.stdin.end();
    const { edits, clear, overwritten, vanished } = JSON.parse(await text(editor.stdout));

    const plan = repo.read('PLAN.md');
    const missing = range(200).filter((n) => !plan.includes(`${way} ${n}.`));
    process.stdout.write(`${way}: ${200 - missing.length} of 200 updates; ${clear} of ${edits} saves were checked\n`);
    expect(clear).toBeGreaterThan(0);
    expect(missing.length).toBeLessThanOrEqual(overwritten);
    expect(vanished).toEqual([]);
  },
);

test.each([false, true])('of four callers racing for one phase, one wins (parallel: %s)', async (parallel) => {
  const repo = Repo.create({ phases: [{ id: 'a', parallel }] });
  const agents = await Promise.all(range(4).map(() => repo.agent()));

  const replies = await Promise.all(agents.map((agent) => agent.try('start_phase', { phase_id: 'a' })));

  const outcomes = replies.map((reply) => reply.error?.code ?? reply.status).sort();
  expect(outcomes).toEqual(['ALREADY_RUNNING', 'ALREADY_RUNNING', 'ALREADY_RUNNING', 'in_progress']);
  expect(repo.branches()).toEqual(['feature/a', 'main']);
});

test.each([false, true])('complete and fail racing for one phase end it once (parallel: %s)', async (parallel) => {
  const repo = Repo.create({ phases: [{ id: 'a', parallel }] });
  const [one, other] = await Promise.all([repo.agent(), repo.agent()]);
  await one.work('a', { 'a.txt': 'a\n' });

  const [completed, failed] = await Promise.all([
    one.try('complete_phase', { phase_id: 'a', summary: 'Done' }),
    other.try('fail_phase', { phase_id: 'a', error_log: 'Broke' }),
  ]);

  expect([completed, failed].flatMap((reply) => reply.error?.code ?? [])).toEqual(['INVALID_TRANSITION']);
  expect(repo.git('rev-list', '--first-parent', '--count', 'main')).toBe('2');
  expect(repo.git('show', `${failed.saved_ref ?? 'main'}:a.txt`)).toBe('a');
  expect(repo.git('status', '--porcelain')).toBe('');
});
