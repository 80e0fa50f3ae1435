import { expect, test } from 'vitest';
import { planEdits, ruleEdits } from '../../src/model/loosening.js';
import { DEFAULT_RULES } from '../../src/model/rules.js';
import { planOf, read } from '../files/plan-text.js';

const rulesWith = (rules) => ({ ...DEFAULT_RULES, ...rules });

test.each([
  [{ protect: ['ci/'] }, { protect: [] }, 'protect was turned off'],
  [{}, { protect: [] }, 'protect was turned off'],
  [{ protect: ['ci/run.sh'] }, {}, 'protect no longer covers ci/run.sh'],
  [{ protect: [] }, {}],
  [{ protect: ['ci/', 'check.sh'] }, { protect: ['ci/'] }, 'protect no longer covers check.sh'],
  [{ protect: ['ci/'] }, { protect: ['ci/', '!ci/run.sh'] }, 'protect no longer covers ci/run.sh'],
  [{ protect: ['ci/run.sh'] }, { protect: ['ci/**'] }],
  [{ protect: ['a.sh', 'ci/'] }, { protect: ['ci/', 'a.sh'] }],
  [{ protect: ['ci/!(notes)'] }, { protect: ['ci/!(notes)', 'b'] }],
  [{ prove: ['tests/'] }, {}, 'prove was turned off'],
  [{ prove: ['**/*.test.js'] }, { prove: ['src/**/*.test.js'] }, 'prove no longer covers example.test.js'],
  [{}, { checks: 'workspace' }, 'checks are no longer clean'],
  [{ land: 'push' }, {}, 'land is no longer push, so work needs no pull request'],
  [{}, { land: 'push', checks: 'clean', protect: ['a'], prove: ['b'] }],
])('SPEC.md from %j to %j', (before, now, note?) => {
  const edits = note ? [{ note: `SPEC.md: ${note}`, warn: true }] : [];
  expect(ruleEdits(rulesWith(before), rulesWith(now))).toMatchObject(edits);
});

/** Phases are given as an id and any further fields. */
function warned(rules, before, now, removals = new Map()) {
  const plan = (phases) => read(planOf(...phases.map((phase) => `name: N, id: ${phase}`)));
  return planEdits({ before: plan(before), now: plan(now), rules: rulesWith(rules), running: new Set(), removals })
    .filter(({ warn }) => warn)
    .map(({ phase, note }) => `${phase}: ${note}`);
}

const enforce = { scope: 'enforce' };
const waiting = 'a, require_approval: true';

test.each([
  [
    { require_review: true },
    ['a'],
    ['a', 'b, require_review: false'],
    'b: added, and for it require_review was turned off',
  ],
  [
    { require_approval: true },
    ['a'],
    ['a', 'b, require_approval: false'],
    'b: added, and for it require_approval was turned off',
  ],
  [{ prove: ['t/'] }, ['a'], ['a', 'b, prove: []'], 'b: added, and for it prove was turned off'],
  [{ prove: ['t/'] }, ['a'], ['a, prove: []'], 'a: prove was turned off'],
  [{}, ['a'], ['a', 'b, require_review: false, prove: []']],
  [{}, ['a'], ['a, allow_empty: true'], 'a: allow_empty was turned on'],
  [{}, ['a', 'b, require_review: true, verify: [make]'], ['a'], 'b: removed with require_review; verify "make"'],
  [{}, ['a', 'b, attempts: 2'], ['a'], 'b: removed after 2 failed attempts'],
  [{}, ['a', 'b, approval_status: denied'], ['a'], 'b: removed with a denial'],
  [{}, ['a', 'b, require_review: true, status: completed', 'c'], ['a']],
  [
    {},
    ['a, attempts: 3', 'b, depends_on: [a]'],
    ['a, attempts: 3', 'b'],
    'b: no longer depends on "a", which is locked',
  ],
  [{}, ['a', 'b, depends_on: [a]'], ['a', 'b']],
  [enforce, ['a, file_scope: [src/]'], ['a'], 'a: file_scope is now empty'],
  [enforce, ['a, file_scope: [src/]'], ['a, file_scope: ["**"]'], 'a: file_scope is now **'],
  [enforce, ['a, file_scope: [src/]'], ['a, file_scope: [src/api/]']],
  [{}, ['a, file_scope: [src/]'], ['a']],
  [
    {},
    [waiting, 'b, depends_on: [a]'],
    [`${waiting}, status: skipped`, 'b, depends_on: [a]'],
    `a: status pending → skipped, although it waits for a person's approval, which frees "b"`,
  ],
])('under %j, PLAN.md from %j to %j', (rules, before, now, note?) => {
  expect(warned(rules, before, now)).toEqual(note ? [note] : []);
});

test('a removed phase may come back as it was, and in no other way unnoticed', () => {
  const removals = new Map([['b', 'removed with require_review']]);
  expect(warned({}, ['a'], ['a', 'b, require_review: true'], removals)).toEqual([]);
  expect(warned({}, ['a'], ['a', 'b'], removals)).toEqual([
    'b: added again, but not as it was when removed with require_review',
  ]);
});
