import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { mergeSpecs } from '../../../src/files/merge/document.js';
import { mergePlans } from '../../../src/files/merge/plan.js';
import { mergeText } from '../../../src/files/merge/text.js';
import { editPlan } from '../../../src/files/plan/edit.js';
import { readPlan } from '../../../src/files/plan/plan-file.js';
import { readSpec } from '../../../src/files/spec/spec-file.js';
import { add, edited, fenced, planOf, read, remove, set } from '../plan-text.js';

const crlf = (text) => text.replaceAll('\n', '\r\n');
const runs = { seed: 8, numRuns: Number(process.env.PROPERTY_RUNS ?? 300) };

describe('merging text', () => {
  it.each([
    ['changes to neighbouring lines', 'a\nb\n', 'A\nb\n', 'a\nB\n', 'A\nB\n', false],
    ['insertions at one place', 'a\n', 'a\nx\n', 'a\ny\n', 'a\nx\ny\n', false],
    ['sections appended by both', 'a\n', 'a\n\n# X\n\nx\n', 'a\n\n# Y\n\ny\n', 'a\n\n# X\n\nx\n\n# Y\n\ny\n', false],
    ['the same insertion', 'a\nb\n', 'A\nb\nx\n', 'a\nb\nx\n', 'A\nb\nx\n', false],
    ['the same line added in two places', 'a\nb\n', 'a\nx\nb\n', 'a\nb\nx\n', 'a\nx\nb\nx\n', false],
    ['an insertion beside a change', 'a\n', 'A\n', 'a\ny\n', 'A\ny\n', false],
    ['an insertion inside what we removed', 'a\nb\nc\n', 'c\n', 'a\ny\nb\nc\n', 'y\nc\n', false],
    ['a removal beside our insertion', 'a\nb\n', 'a\nb\nx\n', 'a\n', 'a\nx\n', false],
    ['a clash', 'a\nb\nc\n', 'A\nb\nc\n', 'Z\nb\nC\n', 'A\nb\nC\n', true],
    ['their removal of what we changed', 'a\nb\n', 'A\nb\n', 'b\n', 'A\nb\n', true],
    ['a blank line that both removed', 'a\n\nb\n', 'a\n', 'A\nb\n', 'A\n', false],
    ['no final newline', 'a', 'a\nx', 'a\ny', 'a\nx\ny', false],
    ['our line ends', 'a\nb\n', 'A\r\nb\r\n', 'a\nb\ny\n', 'A\r\nb\r\ny\r\n', false],
  ])('handles %s', (_, ancestor, ours, theirs, text, clashed) => {
    const merged = mergeText(ancestor, ours, theirs);
    expect({ text: merged.text, clashed: merged.lost.length > 0 }).toEqual({ text, clashed });
    expect(mergeText(ancestor, text, theirs).text).toBe(text);
  });

  it('keeps every new line once, or reports a clash, and can be repeated', () => {
    const steps = fc.array(fc.constantFrom('keep', 'keep', 'keep', 'drop', 'change', 'insert', 'paragraph'), {
      minLength: 8,
      maxLength: 8,
    });
    fc.assert(
      fc.property(fc.array(fc.boolean(), { maxLength: 8 }), steps, steps, (blanks, ourSteps, theirSteps) => {
        const lines = blanks.map((blank, index) => (blank ? '\n' : `line ${index}\n`));
        const side = (name, chosen) =>
          lines
            .map((line, index) => {
              const added = `${name} ${index}\n`;
              return { keep: line, drop: '', change: added, insert: line + added, paragraph: `${line}\n${added}\n` }[
                chosen[index]
              ];
            })
            .join('');
        const [ancestor, ours, theirs] = [lines.join(''), side('ours', ourSteps), side('theirs', theirSteps)];
        const { text, lost } = mergeText(ancestor, ours, theirs);
        const clashed = lost.length > 0;
        expect(text.match(/ours \d/g)).toEqual(ours.match(/ours \d/g));
        if (!clashed) expect(text.match(/theirs \d/g)).toEqual(theirs.match(/theirs \d/g));
        expect(mergeText(ancestor, text, theirs).text).toBe(text);
      }),
      runs,
    );
  });
});

const BASE = `---
title: Shop
phases:
  # first
  - id: a
    name: A
  - id: b
    name: B # keep
    depends_on: [a]
  - id: c
    name: C
---
## a
Schema.
`;

function merge(ancestor, ours, theirs) {
  const [base, other] = [ancestor === undefined ? undefined : read(ancestor), read(theirs)];
  const { plan, clashes } = mergePlans(base, read(ours), other);
  expect(mergePlans(base, plan, other).plan.bytes.toString()).toBe(plan.bytes.toString());
  return { plan, clashes, text: plan.bytes.toString() };
}

describe('merging plans', () => {
  it("gives the changed side's bytes when the other is unchanged", () => {
    const changed = BASE.replace('name: A', "name:   'New'  # why");
    expect(merge(BASE, BASE, changed).text).toBe(changed);
    expect(merge(BASE, changed, BASE).text).toBe(changed);
    expect(merge(BASE, crlf(BASE), changed).text).toBe(crlf(changed));
  });

  it.each([
    ['LF', (text) => text],
    ['CRLF', crlf],
  ])('keeps fields, comments, new phases and prose from both sides, in our %s', (_, form) => {
    const ourChange = (text) =>
      `${text.replace('name: A\n', 'name: A\n    status: done # ours\n').replace('title: Shop', 'title: Store')}\n## b\nOurs.\n`;
    const theirChange = (text) =>
      `${text.replace('id: a', 'id: a # theirs\n    owner: sam').replace('name: C\n', "name: C\n  # new\n  - id: 1.10\n    name: 'D' # typed\n")}\n## c\nTheirs.\n`;
    expect(merge(BASE, form(ourChange(BASE)), theirChange(BASE))).toMatchObject({
      text: form(theirChange(ourChange(BASE))),
      clashes: [],
    });
  });

  it.each([
    ['status', 'failed', 'completed', 'completed'],
    ['status', 'completed', 'skipped', 'completed'],
    ['status', 'in_progress', 'failed', 'failed'],
    ['status', 'blocked', 'in_progress', 'blocked'],
    ['attempts', 1, 2, 2],
    ['attempts', 3, 2, 3],
  ])('settles %s %s against %s as %s', (field, ours, theirs, value) => {
    const { plan, clashes } = merge(
      BASE,
      edited(BASE, set('a', { [field]: ours })),
      edited(BASE, set('a', { [field]: theirs })),
    );
    expect(plan.byId.get('a')[field]).toEqual(value);
    expect(clashes).toEqual([]);
  });

  it('lets one side alone reopen or unlock a phase', () => {
    const base = edited(BASE, set('a', { status: 'completed', attempts: 3 }));
    const { plan } = merge(base, edited(base, set('a', { name: 'N' })), BASE);
    expect(plan.byId.get('a')).toMatchObject({ name: 'N', status: 'pending', attempts: 0 });
  });

  it('keeps ours in a true clash, and reports it', () => {
    const ours = edited(BASE, set('a', { name: 'Ours' })).replace('Schema.', 'Tables.');
    expect(merge(BASE, ours, edited(BASE, set('a', { name: 'Theirs' })).replace('Schema.', 'Views.'))).toMatchObject({
      text: ours,
      clashes: [
        { phase: 'a', field: 'name', ours: 'Ours', theirs: 'Theirs' },
        { field: 'prose', ours: 'Tables.', theirs: 'Views.' },
      ],
    });
  });

  it('lets an edit beat a removal, from either side', () => {
    const [gone, changed] = [edited(BASE, remove('c')), edited(BASE, set('c', { status: 'failed' }))];
    expect(merge(BASE, gone, changed)).toMatchObject({
      text: changed,
      clashes: [{ phase: 'c', field: 'phase', ours: null }],
    });
    expect(merge(BASE, changed, gone)).toMatchObject({
      text: changed,
      clashes: [{ phase: 'c', field: 'phase', theirs: null }],
    });
  });

  it('removes an untouched phase, unless the other side now depends on it', () => {
    const gone = edited(BASE, remove('c'));
    expect(merge(BASE, edited(BASE, set('a', { name: 'N' })), gone).text).toBe(edited(gone, set('a', { name: 'N' })));
    const { plan, clashes } = merge(BASE, edited(BASE, set('a', { depends_on: ['c'] })), gone);
    expect(plan.problems).toEqual([]);
    expect(plan.byId.has('c')).toBe(true);
    expect(clashes).toHaveLength(1);
  });

  it('takes their order when only they moved phases', () => {
    const [a, b] = ['id: a, name: A', 'id: b, name: B'];
    expect(merge(planOf(a, b), planOf(`${a}, parallel: yes`, b), planOf(b, a)).text).toBe(
      planOf(b, `${a}, parallel: yes`),
    );
  });

  it('keeps two comments written on the same line', () => {
    const { text } = merge(BASE, BASE.replace('name: C', 'name: C # one'), BASE.replace('name: C', 'name: C # two'));
    expect(text).toContain('  # two\n  - id: c\n    name: C # one\n');
  });

  it('merges without an ancestor, from an empty list, and across list styles', () => {
    const theirs = fenced('phases:\n- id: b # note\n  name: B', '# Plan\nTheirs.\n');
    const ours = fenced('phases:\n  - id: a\n    name: A', '# Plan\nOurs.\n');
    const both = fenced('phases:\n  - id: a\n    name: A\n  - id: b # note\n    name: B', '# Plan\nOurs.\nTheirs.\n');
    for (const ancestor of [undefined, fenced('phases: []', '# Plan\n'), '# Plan\n']) {
      expect(merge(ancestor, ours, theirs)).toMatchObject({ text: both, clashes: [] });
    }
    expect(merge(undefined, fenced('phases: [{id: a, name: A}]'), theirs).text).toBe(
      fenced('phases: [{id: a, name: A}, {id: b, name: B}]\n# note', '# Plan\nTheirs.\n'),
    );
  });

  it('reports a top-level key that it could not take over', () => {
    const base = fenced('phases:\n  - {id: a, name: &n A}\nfirst: *n\ntitle: Shop', 'One.\n');
    const ours = edited(base, set('a', { status: 'failed' }));
    expect(merge(base, ours, `${base.replace('Shop', 'Store')}Two.\n`)).toMatchObject({
      text: `${ours}Two.\n`,
      clashes: [{ field: 'title', ours: 'Shop', theirs: 'Store' }],
    });
  });

  it('follows their change to shared defaults', () => {
    const base = fenced(
      'all: &all {category: x}\nphases:\n  - {<<: *all, id: a, name: A}\n  - {<<: *all, id: b, name: B}',
    );
    const ours = edited(base, set('a', { status: 'failed' }));
    const { plan, clashes } = merge(base, ours, base.replace(': x', ': z'));
    expect(plan.phases).toEqual(read(ours.replace(': x', ': z')).phases);
    expect(clashes).toEqual([]);
  });

  it('takes their UTF-8 prose into our UTF-16', () => {
    const ours = readPlan(Buffer.from(`\ufeff${BASE.replace('name: A', 'name: Café')}`, 'utf16le'));
    const { plan } = mergePlans(read(BASE), ours, read(`${BASE}Привет\n`));
    expect(plan.byId.get('a').name).toBe('Café');
    expect(plan.brief('a')).toBe('Schema.\nПривет');
  });

  it('is valid, keeps our edits and all comments, and can be repeated, whatever both sides do', () => {
    const id = fc.constantFrom('a', 'b', 'c', 'd', 'e');
    const fields = fc.record(
      {
        status: fc.constantFrom('failed', 'completed', 'in_progress'),
        description: fc.constantFrom('x', 'y\nz', null),
        file_scope: fc.subarray(['p', 'q']),
      },
      { requiredKeys: [] },
    );
    const edits = fc.array(
      fc.oneof(
        fc.tuple(id, fields).map(([target, values]) => set(target, values)),
        fc.tuple(id, id).map(([target, after]) => add({ id: target, name: 'New' }, after)),
        fc.constantFrom('b', 'c').map(remove),
      ),
      { maxLength: 4 },
    );
    const side = (name, chosen, at) => {
      let seen = 0;
      const text = editPlan(read(BASE), chosen).bytes.toString();
      return text.replace(/id: \w$/gm, (line) => (seen++ === at ? `${line} # by ${name}` : line));
    };
    fc.assert(
      fc.property(edits, edits, fc.nat(3), fc.nat(3), (ourEdits, theirEdits, ourLine, theirLine) => {
        const [ours, theirs] = [side('us', ourEdits, ourLine), side('them', theirEdits, theirLine)];
        const { plan, text } = merge(BASE, ours, theirs);
        expect(plan.problems).toEqual([]);
        for (const comment of (ours + theirs).match(/# by \w+/g) ?? []) expect(text).toContain(comment);
        for (const phase of read(ours).phases.filter(({ description }) => description)) {
          expect(plan.byId.get(phase.id).description).toBe(phase.description);
        }
      }),
      runs,
    );
  });
});

describe('merging specs', () => {
  const base = fenced('name: shop\nverify:\n  - npm test', 'Intro.\n');
  const mergeSpec = (...texts) => {
    const [ancestor, ours, theirs] = texts.map((text) => (text === undefined ? undefined : Buffer.from(text)));
    const { bytes, clashed } = mergeSpecs(ancestor, ours, theirs);
    expect(readSpec(bytes).problems).toEqual([]);
    expect(mergeSpecs(ancestor, bytes, theirs).bytes.toString()).toBe(bytes.toString());
    return { text: bytes.toString(), clashed };
  };

  it('keeps rules, comments and prose from both sides', () => {
    const ours = crlf(fenced('name: store\nverify:\n  - npm test', 'Intro.\nOurs.\n'));
    const theirs = fenced(
      'name: shop\nbase_branch: 1.10 # release\nverify:\n  - npm test\n  - lint',
      'Intro.\nTheirs.\n',
    );
    const text = crlf(
      fenced('name: store\nbase_branch: 1.10 # release\nverify:\n  - npm test\n  - lint', 'Intro.\nOurs.\nTheirs.\n'),
    );
    expect(mergeSpec(base, ours, theirs)).toEqual({ text, clashed: false });
  });

  it('never writes a key twice, however each side spells and places it', () => {
    const ours = base.replace('name:', 'maxAttempts: 5\nname:');
    expect(mergeSpec(base, ours, base.replace('test\n', 'test\nmax_attempts: 2\n'))).toEqual({
      text: ours,
      clashed: true,
    });
  });

  it('lets a readable side beat an unreadable one', () => {
    expect(mergeSpec(base, base, fenced('verify: [a'))).toEqual({ text: base, clashed: true });
    expect(mergeSpec(undefined, '', base)).toEqual({ text: base, clashed: true });
  });

  it('adds their front matter to our prose', () => {
    expect(mergeSpec('Intro.\n', 'Intro.\nOurs.\n', base)).toEqual({ text: `${base}Ours.\n`, clashed: false });
  });
});
