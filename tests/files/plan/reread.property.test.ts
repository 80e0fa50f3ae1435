import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readPlan } from '../../../src/files/plan/plan-file.js';
import { fenced, read } from '../plan-text.js';

const ITEMS = [
  '- id: a\n  name: A',
  '- {id: b, name: B, deps: a}',
  '# note\n- id: c\n  name: &n C\n  description: |\n    Text\n',
  '- id: d\n  name: *n',
  '- id: e\n  name: E\n  stauts: done',
  '- id: f\n  name: F',
].join('\n');
const PLANS = [
  fenced(`phases:\n${ITEMS}`, '## a\n'),
  fenced(`phases:\n${ITEMS.replace(/^/gm, '  ')}\nowner: sam`).replaceAll('\n', '\r\n'),
];
const TYPED = [
  '',
  'x',
  ' ',
  '\n',
  '-',
  '"',
  '[',
  '#',
  '&n ',
  '*n',
  '\n---\n',
  '\nkey: 1\n',
  '\n- {id: g}',
  '\n  - {id: g}',
];

function outcomeOf(text, previous?) {
  try {
    const { phases, problems, warnings, list } = readPlan(Buffer.from(text), previous);
    return { phases, problems, warnings, starts: list.starts, listEnd: list.outline?.listEnd };
  } catch (error) {
    return error.message;
  }
}

test('a plan that is read again after any small change reads as it would afresh', () => {
  const change = fc.record({ at: fc.nat(), cut: fc.oneof(fc.nat(2), fc.nat(40)), typed: fc.constantFrom(...TYPED) });
  const check = (text, { at, cut, typed }) => {
    const start = at % text.length;
    const changed = text.slice(0, start) + typed + text.slice(start + cut);
    expect(outcomeOf(changed, read(text))).toEqual(outcomeOf(changed));
  };
  fc.assert(fc.property(fc.constantFrom(...PLANS), change, check), { seed: 5, numRuns: 3000 });
});
