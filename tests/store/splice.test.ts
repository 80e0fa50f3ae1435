import { expect, test } from 'vitest';
import { spliceApart } from '../../src/store/splice.js';
import { planOf } from '../support/repo.js';

const plan = planOf(['a', 'b'], 'Prosé\n');
const splice = (ours, theirs) => spliceApart(...[plan, ours, theirs].map((text) => Buffer.from(text)))?.toString();
const started = (text) => text.replace('"Phase a"\n', '"Phase a"\n    status: in_progress\n');

test.each([
  ['the prose', (text) => `${text}Möre\n`],
  ['another phase', (text) => text.replace('Phase b', 'Renamed')],
  ['the lines above', (text) => text.replace('phases:', '# note\nphases:')],
])('a save that changed %s is taken along', (_what, edit) => {
  expect(splice(started(plan), edit(plan))).toBe(started(edit(plan)));
});

test('a save to the same phase, or one that has only emptied the file so far, is not', () => {
  expect(splice(started(plan), plan.replace('"a"\n', '"a"\n    status: blocked\n'))).toBeUndefined();
  expect(splice(started(plan), '')).toBeUndefined();
});
