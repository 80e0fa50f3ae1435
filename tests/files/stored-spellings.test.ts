import { expect, test } from 'vitest';
import { PlanPatcher } from '../../src/files/record-files/plan-changes.js';
import { planOf, read } from './plan-text.js';

test.each([
  ['changes', { covers: 'Login' }, { covers: 'Logout' }, ['Logout']],
  ['removes', { id: 'a', name: 'A', covers: 'Login' }, null, undefined],
])('a record file that has a lenient key as it was typed %s its phase', (_what, from, to, covers) => {
  const changes = { phases: [{ name: 'a', from, to }], prose: [] };
  const before = read(planOf('id: a, name: A, covers: Login', 'id: b, name: B'));
  const patcher = new PlanPatcher(before, [{ changes, due: true }]);
  expect(patcher.clashes).toEqual([]);
  expect(patcher.result().byId.get('a')?.covers).toEqual(covers);
});
