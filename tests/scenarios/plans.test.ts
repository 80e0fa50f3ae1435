// @module-tag slow
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { Repo } from '../support/repo.js';
import { expectTidy, writeScript } from '../support/watch.js';

const plan = (lines) => `---\nphases:\n  - id: a\n    name: A\n    status: pending\n${lines}---\n`;
const withPlan = (text) => Repo.create({ files: { 'PLAN.md': text } });

test('ids that look like numbers stay as typed', async () => {
  const ids = ['1.1', '1.10', '007', '1e3'];
  const repo = withPlan(`---\nphases:\n${ids.map((id) => `  - id: ${id}\n    name: Phase\n`).join('')}---\n`);
  const agent = await repo.agent();
  expect((await agent.work('1.10')).branch).toBe('feature/1.10');
  const { phases } = await agent.call('get_project_state');
  expect(phases.map(({ id, status }) => `${id} ${status}`)).toEqual([
    '1.10 in_progress',
    '1.1 pending',
    '007 pending',
    '1e3 pending',
  ]);
});

test('dates, comments, unknown keys, flow style, anchors and odd indentation come through every write', async () => {
  const text = `---
# Our plan
owners: &team [ann,   bo]
phases:
-    id: a      # first
     name: 'A'
     due: 2026-03-01
     who: *team
     status: pending

-    {id: b, name: B, status: pending,  size: 1.50}
---
Prose  \n`;
  const repo = withPlan(text);
  const agent = await repo.agent();
  await agent.land('a');
  await agent.call('update_phase', { phase_id: 'b', status: 'skipped' });
  expect(repo.read('PLAN.md')).toBe(text.replace('pending', 'completed').replace('pending', 'skipped'));
  expect((await agent.call('get_phase', { phase_id: 'a' })).due).toBe('2026-03-01');
});

test.each([
  ['CRLF', (text) => Buffer.from(text.replaceAll('\n', '\r\n'))],
  ['a BOM', (text) => Buffer.from(`\ufeff${text}`)],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le')],
  ['no final newline', (text) => Buffer.from(text.trimEnd())],
])('a plan saved with %s is read, and written back the same way', async (_name, save) => {
  const text = `${plan('')}## a\nПривет\n`;
  const repo = withPlan(save(text));
  const agent = await repo.agent();
  expect((await agent.work('a')).brief).toBe('Привет');
  await agent.call('complete_phase', { phase_id: 'a', summary: 'Done' });
  expect(readFileSync(repo.path('PLAN.md'))).toEqual(save(text.replace('pending', 'completed')));
  expectTidy(repo);
});

test('what YAML cannot take gets its line and the form to use, the same each time', async () => {
  const repo = Repo.create();
  const agent = await repo.agent();
  for (const [line, advice] of [
    ['    owner: @sam', '"@sam"'],
    ['    description: Fix: login', '"Fix: login"'],
    ['    file_scope: [*.ts]', '"*.ts"'],
    ['\tparallel: true', 'tab'],
  ]) {
    repo.write('PLAN.md', plan(`${line}\n`));
    const error = await agent.refused('get_project_state');
    expect(error.code).toBe('PLAN_INVALID');
    expect(error.message).toContain('line 6');
    expect(error.message).toContain(advice);
    expect(await agent.refused('get_project_state')).toEqual(error);
  }
});

test('front matter is never run', async () => {
  const repo = withPlan("---js\n{phases: [require('fs').writeFileSync('ran', '')]}\n---\n");
  expect((await (await repo.agent()).refused('get_project_state')).code).toBe('PLAN_INVALID');
  expect(repo.has('ran')).toBe(false);
});

test("an editor's save between our read and our write is kept beside our change", async () => {
  const repo = withPlan(plan(''));
  // Git runs this hook after the plan was read and before it is written.
  writeScript(
    repo.path('.git/hooks/reference-transaction'),
    'grep -q meanwhile PLAN.md || echo "Saved meanwhile." >> PLAN.md',
  );
  await (await repo.agent()).work('a');
  expect(repo.read('PLAN.md')).toBe(`${plan('').replace('pending', 'in_progress')}Saved meanwhile.\n`);
});

test('every problem of an invalid plan is reported at once, and the file is untouched', async () => {
  const repo = withPlan(plan(''));
  const agent = await repo.agent();
  await agent.call('get_project_state');
  const text = plan(`    depends_on: [b]
  - {id: b, name: B, depends_on: [a, shema]}
  - {id: schema, name: S, status: nearly, file_scope: [../x]}
  - {id: schema}
`);
  repo.write('PLAN.md', text);
  const { code, message } = await agent.refused('start_phase');
  expect(code).toBe('PLAN_INVALID');
  for (const part of ['a -> b -> a', 'Did you mean "schema"', 'nearly', '../x', 'Duplicate id', 'name'])
    expect(message).toContain(part);
  expect(repo.read('PLAN.md')).toBe(text);
  expect(repo.cli(['validate', '--json']).json.error.message).toBe(message);
});
