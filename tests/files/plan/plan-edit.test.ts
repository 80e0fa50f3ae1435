import { describe, expect, it } from 'vitest';
import { editPlan } from '../../../src/files/plan/edit.js';
import { add, edited, fenced, planOf, read, remove, set, thrown } from '../plan-text.js';

const phaseWith = (lines) =>
  fenced(`phases:\n  - id: a\n    name: A\n${lines.replace(/^(?=.)/gm, '    ')}\n  - id: b\n    name: B`);

describe('setting fields', () => {
  it.each([
    ['status:   pending   # why', { status: 'failed' }, 'status:   failed   # why'],
    ["status: 'pending'", { status: 'failed' }, "status: 'failed'"],
    ['status: # later', { status: 'failed' }, 'status: failed # later'],
    ['status: soon', { status: 'pending' }, 'status: pending'],
    ['dependsOn: [1.10]', { depends_on: ['1.10', 'b'] }, 'dependsOn: [1.10, b]'],
    ['deps: [ x, y, z ]', { 'depends-on': ['y'] }, 'deps: [ y ]'],
    [
      'fileScope:\n- "x" # one\n- "y" # two',
      { file_scope: ['w', 'y', 'z'] },
      'fileScope:\n- "w" # one\n- "y" # two\n- "z"',
    ],
    ['file_scope: # none yet\n  - x', { file_scope: [] }, 'file_scope: [] # none yet'],
    [
      'priority:\n  urgency: 1 # low\n  effort: 2',
      { priority: { urgency: 5, effort: 2 } },
      'priority:\n  urgency: 5 # low\n  effort: 2',
    ],
    ['priority: high', { priority: { urgency: 5 } }, 'priority: {urgency: 5}'],
    ['description: old # note', { description: 'one\n---\ntwo\n' }, 'description: | # note\n  one\n  ---\n  two'],
    ['description: >- # note\n  old', { description: 'new' }, 'description: new # note'],
    ['description: old\n    # deep', { description: 'one\ntwo' }, 'description: "one\\ntwo"\n    # deep'],
    ['due: 2026-03-01', { owner: '@sam', sure: 'yes' }, 'due: 2026-03-01\nowner: "@sam"\nsure: "yes"'],
    ['# why\nblocker: x # old\ndue: 1', { blocker: null }, '# why\n# old\ndue: 1'],
    ['blocker: "a # b"\ndescription: |\n  # text\ndue: 1', { blocker: null, description: null }, 'due: 1'],
    ['deps:\n  - x # one\n  - y # two', { depends_on: ['y'] }, 'deps:\n  # one\n  - y # two'],
    ['deps: # all\n  - x # one\n  # more\n  - y', { depends_on: null }, '# all\n# one\n# more'],
    ['deps: [\n  x, # one\n  y\n  ]', { depends_on: ['y'] }, 'deps: [\n  # one\n  y\n  ]'],
    ['priority:\n  urgency: 1 # low', { priority: 'high' }, '# low\npriority: high'],
  ])('turns %j by %j into %j', (before, fields, after) => {
    expect(edited(phaseWith(before), set('a', fields))).toBe(phaseWith(after));
  });

  it('changes nothing when the value already means that', () => {
    const plan = read(phaseWith('status: done\nparallel: yes\ndeps: b\npriority: High\ndue: 2026-03-01'));
    const fields = {
      status: 'completed',
      parallel: true,
      depends_on: ['b'],
      priority: 'high',
      due: '2026-03-01',
      attempts: 0,
      blocker: null,
    };
    expect(
      editPlan(plan, [set('a', fields), set('gone', fields), add({ id: 'b', name: 'Other' }), remove('gone')]),
    ).toBe(plan);
  });

  it('gives fresh problems', () => {
    const broken = editPlan(read(planOf('id: a, name: A', 'id: b, name: B, deps: a')), [
      set('a', { depends_on: ['b'] }),
    ]);
    expect(broken.problems).toMatchObject([{ line: 3, message: expect.stringContaining('a -> b -> a') }]);
    expect(editPlan(broken, [set('b', { depends_on: null })]).problems).toEqual([]);
  });

  it('keeps JSON as JSON', () => {
    const json = (...phases) => fenced(JSON.stringify({ phases }, null, 2));
    const text = edited(json({ id: 'a', name: 'A' }), set('a', { status: 'failed' }), add({ id: 'b', name: 'B' }));
    expect(JSON.parse(text.replaceAll('---', '')).phases).toEqual([
      { id: 'a', name: 'A', status: 'failed' },
      { id: 'b', name: 'B' },
    ]);
  });

  it('says what to change by hand when an edit cannot be made safely', () => {
    const error = thrown(() => edited(fenced('phases:\n  a: {name: A}'), add({ id: 'b', name: 'B' })));
    expect(error).toMatchObject({ code: 'PLAN_INVALID', hint: 'Edit PLAN.md by hand: add the phase "b".' });
  });

  it('refuses to write what it could not read', () => {
    const deep = Array.from({ length: 100_000 }).reduce((inner) => [inner], []);
    expect(thrown(() => edited(planOf('id: a, name: A'), set('a', { deep }))).code).toBe('LIMIT_EXCEEDED');
  });
});

describe('shared values', () => {
  const shared = planOf('id: a, name: A, verify: &v [x]', 'id: b, name: B, verify: *v ');
  const inherited = fenced('phases:\n  - &a\n    id: a\n    name: A\n    category: x\n  - <<: *a\n    id: b');

  it('change only in the edited phase', () => {
    expect(edited(shared, set('b', { verify: ['z'] }))).toBe(shared.replace('*v', '[z]'));
    expect(edited(shared, set('a', { verify: ['z'] }))).toBe(shared.replace('[x]', '[z]').replace('*v', '[x]'));
    expect(edited(shared, remove('a'))).toBe(planOf('id: b, name: B, verify: [x] '));
  });

  it('stay as they were in a phase that inherits from the edited one', () => {
    expect(edited(inherited, set('a', { status: 'completed' }))).toBe(
      inherited.replace('x\n', 'x\n    status: completed\n').replace('id: b\n', 'id: b\n    status: pending\n'),
    );
  });

  it('are overridden when they are removed from the phase that inherits them', () => {
    expect(read(edited(inherited, set('b', { category: null }))).phases.map(({ category }) => category)).toEqual([
      'x',
      undefined,
    ]);
  });

  it('can be a whole phase', () => {
    const text = fenced('x: &x {id: a, name: A}\nphases:\n  - *x');
    expect(edited(text, set('a', { status: 'failed' }))).toBe(text.replace('*x', '{<<: *x, status: failed}'));
  });
});

describe('adding and removing phases', () => {
  const phase = { id: '1.10', name: 'New', depends_on: [], priority: { effort: 2 }, description: 'One.\nTwo.' };
  const written =
    '  - id: "1.10"\n    name: New\n    depends_on: []\n    priority: {effort: 2}\n    description: |-\n      One.\n      Two.';

  it.each([
    [fenced('phases: []'), fenced(`phases:\n${written}`)],
    [fenced('phases: # soon\nx: 1'), fenced(`phases: # soon\n${written}\nx: 1`)],
    [fenced('title: x'), fenced(`title: x\nphases:\n${written}`)],
    [fenced('# nothing yet'), fenced(`# nothing yet\nphases:\n${written}`)],
    ['# Plan\n\n---\n\nProse.', fenced(`phases:\n${written}`, '# Plan\n\n---\n\nProse.')],
  ])('starts the list in %j', (before, after) => {
    expect(edited(before, add(phase))).toBe(after);
  });

  it("follows the list's indentation and spacing, and leaves comments with their phases", () => {
    const text = fenced('phases:\n-   id: a\n    name: A\n    # on a\n\n-   id: b\n    name: B');
    expect(edited(text, add({ name: 'New', id: 'new' }, 'a'))).toBe(
      text.replace('on a\n', 'on a\n\n-   id: new\n    name: New\n'),
    );
  });

  it('leaves an empty list when the last phase goes', () => {
    expect(edited(planOf('id: a, name: A'), remove('a'))).toBe(fenced('phases: []'));
  });

  it('applies thousands of edits in one batch', () => {
    const ids = Array.from({ length: 2000 }, (_, index) => `p${index}`);
    const filled = editPlan(
      read('Prose.'),
      ids.map((id) => add({ id, name: id })),
    );
    const plan = editPlan(
      filled,
      ids.flatMap((id, index) =>
        index % 2 ? [remove(id)] : [set(id, { attempts: 1 }), add({ id: `${id}.1`, name: 'N' }, id)],
      ),
    );
    expect(plan.phases.map(({ id }) => id)).toEqual(ids.flatMap((id, index) => (index % 2 ? [] : [id, `${id}.1`])));
  });
});
