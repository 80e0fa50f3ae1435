import { expect, test } from 'vitest';
import { readPlan } from '../../../src/files/plan/plan-file.js';
import { foldPlan } from '../../../src/files/record-files/fold.js';
import { changesOfPlan } from '../../../src/files/record-files/plan-changes.js';
import { readRecordFile, recordFileName, renderRecordFile } from '../../../src/files/record-files/record-file.js';

const planWith = (a = '', body = '') =>
  readPlan(
    Buffer.from(`---\n# Typed\nphases:\n  - id: a\n    name: 'A'  # odd\n${a}  - id: b\n    name: B\n---\n${body}`),
  );
const status = (value) => planWith(`    status: ${value}\n`);
const described = (text) => planWith(`    description: ${text}\n`);

/** Record files for pairs of plans, as they are read back. */
function filesOf(pairs) {
  return pairs.map(([before, after], index) => {
    const id = `${index}`.padStart(12, 'a');
    const file = { id, phase: 'a', clone: '', commits: 0, replaces: [], records: [] };
    return readRecordFile(recordFileName(id, index), renderRecordFile({ ...file, plan: changesOfPlan(before, after) }));
  });
}

const base = planWith();

test.each([
  [
    'a failure told late',
    [
      [base, status('completed')],
      [base, status('failed')],
    ],
    { status: 'completed' },
  ],
  [
    'a failure told early',
    [
      [base, status('failed')],
      [base, status('completed')],
    ],
    { status: 'completed' },
  ],
  [
    'two edits',
    [
      [base, described('one')],
      [base, described('two')],
    ],
    { description: 'two' },
  ],
])('%s: the plan is the same in whatever order the files come', (_name, pairs, expected) => {
  const files = filesOf(pairs);
  for (const first of [[], [files[0]], [files[1]]]) {
    const { plan, warnings } = foldPlan(foldPlan(base, first).plan, files);
    expect(plan.byId.get('a')).toMatchObject(expected);
    expect(warnings).toMatchObject([]);
    expect(plan.text).toContain("# Typed\nphases:\n  - id: a\n    name: 'A'  # odd\n");
    expect(foldPlan(plan, files).plan).toBe(plan);
  }
});

test("a person's edit of the same value stays, with a warning", () => {
  const { plan, warnings } = foldPlan(described('mine'), filesOf([[base, described('theirs')]]));
  expect(plan.byId.get('a').description).toBe('mine');
  expect(warnings.join()).toEqual(expect.stringContaining('description'));
});

test('prose comes through as it was written, whatever it holds, in the line ends of the plan', () => {
  const body = '## a\n\n```json\n{}\n```\n\u2028```\u2028\n<!-- entry 0123456789ab -->\n';
  const crlf = readPlan(Buffer.from(base.text.replaceAll('\n', '\r\n')));
  const { plan } = foldPlan(crlf, filesOf([[base, planWith('', body)]]));
  expect(plan.text.slice(plan.head.length)).toBe(body.replaceAll('\n', '\r\n'));
});
