// @module-tag slow
import { spawnSync } from 'node:child_process';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { expect, test } from 'vitest';
import { Repo } from '../support/repo.js';
import { expectTidy } from '../support/watch.js';

const SPEC = `---
verify: node --test
---
# Till

## Totals
A total is the sum of the prices, in cents.

## Tax
Tax is added to the total.

## Receipts
A receipt ends with the total.

## Refunds
A refund takes a line off.
`;

/** A module with one function, and a test that `call` gives `result`. */
const feature = (name, code, call, result) => ({
  [`${name}.mjs`]: `${code}\n`,
  [`${name}.test.mjs`]: `import assert from 'node:assert';
import { ${name} } from './${name}.mjs';
assert.strictEqual(${call}, ${JSON.stringify(result)});
`,
});

const total = feature('total', 'export const total = (all) => all.reduce((a, b) => a + b, 0);', 'total([1, 2])', 3);
const taxed = (round, result) =>
  feature(
    'taxed',
    `import { total } from './total.mjs';\nexport const taxed = (all) => Math.${round}(total(all) * 1.2);`,
    'taxed([100, 4])',
    result,
  );
const receipt = feature('receipt', "export const receipt = (cents) => 'Total ' + cents;", 'receipt(3)', 'Total 3');

test('an agent plans, splits, asks, hears a new brief, lands, reverts, reports and archives', async () => {
  const repo = Repo.create({ files: { 'SPEC.md': SPEC } });
  const forms = [];
  const person = ({ params }) => {
    forms.push(params.message);
    return { action: 'accept', content: { answer: '20%' } };
  };
  const agent = await repo.agent({
    cold: true,
    capabilities: { elicitation: { form: {} } },
    setUp: (client) => client.setRequestHandler(ElicitRequestSchema, person),
  });
  const report = async () => (await agent.client.readResource({ uri: 'phaseline://report' })).contents[0].text;

  await agent.call('add_phases', {
    phases: [
      { id: 'money', name: 'Money', covers: ['Totals', 'Tax'] },
      { id: 'receipt', name: 'Receipt', depends_on: ['money'], covers: ['Receipts'] },
    ],
  });
  await agent.call('revise_plan', {
    action: 'split',
    phase_id: 'money',
    into: [
      { id: 'total', name: 'Total', covers: ['Totals'] },
      { id: 'tax', name: 'Tax', description: 'Round to the nearest cent.', depends_on: ['total'], covers: ['Tax'] },
    ],
  });
  await agent.work('total', total);
  await agent.call('complete_phase', { phase_id: 'total', summary: 'Sum the prices', problems: 'No currencies' });
  expect((await agent.refused('start_phase', { phase_id: 'receipt' })).message).toContain('tax');

  expect(await agent.work('tax', taxed('round', 125))).toMatchObject({
    covers: [{ name: 'Tax', text: 'Tax is added to the total.' }],
    dependencies: [{ summary: 'Sum the prices', problems: 'No currencies', files: Object.keys(total) }],
  });
  const question = { phase_id: 'tax', question: 'Which rate?', options: ['7%', '20%'] };
  expect(await agent.call('ask_person', question)).toMatchObject({ answer: '20%', answered_via: 'elicitation' });
  expect(forms).toEqual(['Phase "tax" asks: Which rate?']);

  repo.edit('PLAN.md', 'Round to the nearest cent.', 'Round down.');
  const done = { phase_id: 'tax', summary: 'Add 20% tax' };
  expect(await agent.refused('complete_phase', done)).toMatchObject({ code: 'BRIEF_CHANGED', brief: 'Round down.' });
  repo.write('taxed.mjs', taxed('floor', 124)['taxed.mjs']);
  expect((await agent.refused('complete_phase', done)).code).toBe('VERIFY_FAILED');
  repo.write('taxed.test.mjs', taxed('floor', 124)['taxed.test.mjs']);
  expect((await agent.call('complete_phase', done)).status).toBe('completed');
  expect((await agent.call('get_phase', { phase_id: 'tax' })).briefs_given).toEqual([
    { attempt: 1, text: 'Round to the nearest cent.' },
  ]);

  await agent.land('receipt', receipt);
  expect((await agent.refused('revert_phase', { phase_id: 'tax' })).message).toContain('receipt');
  await agent.call('revert_phase', { phase_id: 'receipt' });
  expect(['total.mjs', 'taxed.mjs', 'receipt.mjs'].map((name) => repo.has(name))).toEqual([true, true, false]);

  repo.edit('SPEC.md', 'in cents', 'in pence');
  repo.commitAll('Count in pence');
  const page = await report();
  const requirements = `| Totals | stale | total |
| Tax | done | tax |
| Receipts | planned | receipt |
| Refunds | uncovered |  |`;
  expect(page).toContain(requirements);
  expect(page).toContain('## Open problems\n\n- `total` Total: No currencies\n\n## Landed');
  expect(page).toMatch(/- `tax` Tax: .*\n {2}- Why: Round down\.\n {2}- Covers: Tax\n {2}- Done: Add 20% tax/);
  expect(page).toMatch(/## Undone\n\n- `receipt` Receipt: reverted/);

  expect((await agent.call('archive')).remaining).toBe(1);
  expect((await agent.call('get_project_state')).phases.map(({ id }) => id)).toEqual(['receipt']);
  expect(await report()).toContain(requirements);
  await agent.call('add_phases', { phases: [{ id: 'tax', name: 'Reduced rates' }] });
  const again = await agent.work('tax');
  expect(again.attempt).toBe(1);
  expect(again.answers).toBeUndefined();
  await agent.call('complete_phase', { phase_id: 'tax', summary: 'Nothing to change' });

  const clone = repo.clone();
  expect(clone.cli(['audit', 'verify']).status).toBe(0);
  expect(clone.cli(['report']).stdout.trim()).toBe((await report()).trim());
  expect(spawnSync(process.execPath, ['--test'], { cwd: clone.root, env: clone.env }).status).toBe(0);
  expectTidy(repo);
});
