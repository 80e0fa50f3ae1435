import { expect, test } from 'vitest';
import { matcherFor } from '../../src/files/plan/plan-file.js';
import { planOf } from '../support/sample-plan.js';

test.each([
  ['Phase 2: Billing', 'Phase 2: Billing 🚧', ['a']],
  ['Phase 2: Billing', 'Phase 2: Billing ✅ DONE', ['a']],
  ['Phase 2: Billing', 'Phase 2: Billing (in progress)', ['a']],
  ['Phase 2: Billing `[ ]`', 'Phase 2: Billing `[~]`', ['a']],
  ['Phase 2: Billing', 'Phase 3: Billing ✅', undefined],
])('for a phase named %j, the heading %j names %j', (name, heading, ids) => {
  expect(matcherFor(planOf([{ id: 'a', name }]))(heading)?.ids).toEqual(ids);
});
