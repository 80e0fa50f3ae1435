// @module-tag slow
import fc from 'fast-check';
import { CORE_SCHEMA, load, mergeTag } from 'js-yaml';
import { describe, expect, it } from 'vitest';
import { setFrontMatterValues } from '../../../src/files/front-matter/edit.js';
import { readFrontMatter } from '../../../src/files/front-matter/read.js';
import { editPlan } from '../../../src/files/plan/edit.js';
import { readPlan } from '../../../src/files/plan/plan-file.js';
import { encodeText } from '../../../src/model/text/encoding.js';
import { add, remove, set } from '../plan-text.js';

const runs = { seed: Number(process.env.PROPERTY_SEED ?? 6), numRuns: Number(process.env.PROPERTY_RUNS ?? 250) };

const awkward = [
  '\n',
  '\r',
  '\r\n',
  '---',
  '...',
  '#',
  ' #',
  '"',
  "'",
  '\\',
  ': ',
  ':',
  '- ',
  ' ',
  '\t',
  'yes',
  'null',
  '~',
  '007',
  '1e3',
  '😀',
  'é',
  '\0',
  '\x1b',
  '\x85',
  '\xa0',
  '\u2028',
  '\ufeff',
  '\ud800',
  '[',
  ']',
  '{',
  '}',
  ',',
  '*',
  '&',
  '!',
  '|',
  '>',
  '<<',
  '<<<<<<< ',
  '%',
  '@',
  '`',
  '?',
  'word',
  'word\n',
  '=',
  '2026-03-01',
];
const text = fc.oneof(
  fc.array(fc.constantFrom(...awkward), { maxLength: 5 }).map((parts) => parts.join('')),
  fc.string({ unit: 'binary', maxLength: 6 }),
);
const key = fc.oneof(fc.constantFrom('k', 'l', 'm', '__proto__'), text);
const json = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(text, fc.integer(), fc.boolean(), fc.constant(1.5), fc.constantFrom('one', 'two', 'three')),
    fc.array(fc.oneof(tie('value'), fc.constant(null)), { maxLength: 3 }),
    fc.array(fc.tuple(key, tie('value')), { maxLength: 3 }).map(Object.fromEntries),
  ),
})).value;

const style = fc.record({
  dash: fc.constantFrom('', '  ', '    '),
  gap: fc.constantFrom(' ', '   '),
  shape: fc.constantFrom('block', 'block', 'block', 'below dash', 'flow', 'wrapped flow', 'flow list'),
  quote: fc.constantFrom('', '"', "'"),
  list: fc.constantFrom(
    '[one, two]',
    '[ one,two, ]',
    '\n>- one # c\n>- two',
    '\n>  - one\n\n>  - two',
    '[\n>  one, # c\n>  two\n>  ]',
    'one',
    '',
  ),
  description: fc.constantFrom(
    'old',
    '|\n>  old\n>  ---\n',
    '>- # c\n>  old\n>  text',
    '|+\n>  old\n',
    'old\n>  text',
    '\n>  "old"',
    '!!str old',
    '',
  ),
  custom: fc.constantFrom(
    '2026-03-01',
    '{k: one, l: [two]}',
    '\n>  k: one # c\n>  l:\n>    - two',
    '\n>  - k: one\n>    l: two\n>  - [three]',
    '[k: one]',
    '{k, l: }',
  ),
  comment: fc.constantFrom('', ' # c', '\n# c', '\n>      # c'),
  shared: fc.boolean(),
  spaced: fc.boolean(),
  lineBreak: fc.constantFrom('\n', '\r\n', '\r'),
  encoding: fc.constantFrom(
    { charset: 'utf-8', bom: false },
    { charset: 'utf-8', bom: true },
    { charset: 'utf-16le', bom: true },
    { charset: 'utf-16be', bom: true },
  ),
  above: fc.constantFrom('', '\n', '# Plan\n\n'),
  below: fc.constantFrom('', '\n', '\n## a\nProse.\n\n---\n'),
});

function phaseText(id, { dash, gap, shape, quote, list, description, custom, comment, shared }) {
  const margin = `${dash} ${gap}`;
  const named = [`id: ${id}`, `name: ${quote}Café ${id}${quote}`];
  if (shape.includes('flow')) {
    const pairs = [
      ...named,
      'fileScope: [one, two]',
      `custom: ${shared ? (id === 'a' ? '&custom [one]' : '*custom ') : 'one'}`,
    ];
    const inside =
      shape === 'wrapped flow'
        ? `\n${pairs.map((pair) => `${margin}  ${pair}, # c\n`).join('')}${margin}`
        : pairs.join(', ');
    return shape === 'flow list' ? `{${inside}}` : `${dash}-${gap}{${inside}}`;
  }
  const own = [`description: ${description}`, ...named.map((pair) => pair + comment), `fileScope: ${list}`];
  const customs = shared ? { a: `custom: &custom ${custom}`, b: 'custom: *custom', c: '<<: *b' } : {};
  const pairs = [...own.slice(shared && id === 'c' ? 1 : 0), customs[id] ?? `custom: ${custom}`];
  const opening = shared && id === 'b' ? ` &b\n${margin}` : shape === 'below dash' ? `\n${margin}` : gap;
  return `${dash}-${opening}${pairs.join('\n>').replace(/^>/gm, margin)}`;
}

function planIn(chosen) {
  const phases = ['a', 'b', 'c'].map((id) => phaseText(id, chosen));
  const list =
    chosen.shape === 'flow list' ? ` [${phases.join(', ')}]` : `\n${phases.join(chosen.spaced ? '\n\n' : '\n')}`;
  const source = `${chosen.above}---\nphases:${list}\nlast: 1.10\n---${chosen.below}`;
  const plan = readPlan(encodeText(source.replaceAll('\n', chosen.lineBreak), chosen.encoding));
  expect(plan.problems).toEqual([]);
  return plan;
}

/** What js-yaml itself makes of the file. */
const loaded = (plan) =>
  load(plan.text.slice(plan.block.start, plan.block.end), { schema: CORE_SCHEMA.withTags(mergeTag) });
const plain = (value) =>
  JSON.stringify(value ?? null, (_, item) =>
    item?.constructor === Object ? Object.fromEntries(Object.entries(item).sort(([a], [b]) => (a < b ? -1 : 1))) : item,
  );
const id = fc.constantFrom('a', 'b', 'c');

describe('editing generated plans', () => {
  it('reads back any value, and leaves the other phases alone', () => {
    const scope = fc.array(fc.constantFrom('one', 'two', '*.ts', 'a, b'), { maxLength: 4 });
    fc.assert(
      fc.property(style, id, text, json, json, scope, (chosen, target, description, custom, fresh, file_scope) => {
        const before = planIn(chosen);
        const after = editPlan(before, [set(target, { description, custom, fresh, file_scope })]);
        const cold = readPlan(after.bytes);
        expect(cold.byId.get(target)).toMatchObject({ description, file_scope });
        const phases = loaded(cold).phases;
        const raw = phases.find((phase) => phase.id === target);
        expect(plain([raw.description, raw.custom, raw.fresh])).toBe(plain([description, custom, fresh]));
        expect(plain(cold.phases)).toBe(plain(after.phases));
        for (const phase of before.phases.filter((other) => other.id !== target)) {
          expect(cold.byId.get(phase.id)).toMatchObject(phase);
          if (!chosen.shared) expect(after.byId.get(phase.id)).toBe(phase);
        }
        expect(cold.encoding).toEqual(before.encoding);
        expect(cold.text.replaceAll(chosen.lineBreak, '')).not.toMatch(/[\r\n]/);
      }),
      runs,
    );
  });

  it('changes only the bytes of the value', () => {
    fc.assert(
      fc.property(style, id, (chosen, target) => {
        const before = planIn(chosen);
        expect(editPlan(before, [set(target, { name: 'Other' })]).text).toBe(
          before.text.replace(`Café ${target}`, 'Other'),
        );
      }),
      runs,
    );
  });

  it('keeps every comment, once, when values are replaced or removed', () => {
    const value = fc.constantFrom(null, 'one', 'x\ny', ['src']);
    const fields = fc.dictionary(fc.constantFrom('custom', 'file_scope', 'status', 'description'), value);
    const comments = (plan) => plan.text.match(/# c\d+;/g)?.sort();
    fc.assert(
      fc.property(style, id, fields, (chosen, target, values) => {
        let count = 0;
        const numbered = planIn(chosen).text.replace(/# c$/gm, () => `# c${count++};`);
        const before = readPlan(Buffer.from(numbered));
        const { status, description, file_scope, custom } = values;
        const valid = { custom, status: status && 'failed', description: description && String(description) };
        const edit = Object.entries({ ...valid, file_scope: file_scope && ['src'] }).filter(([, v]) => v !== undefined);
        expect(comments(editPlan(before, [set(target, Object.fromEntries(edit))]))).toEqual(comments(before));
      }),
      runs,
    );
  });

  it('gives the original bytes once a new key or phase is removed again', () => {
    fc.assert(
      fc.property(style, id, json, (chosen, target, fresh) => {
        const before = planIn({ ...chosen, shared: false });
        const withKey = editPlan(before, [set(target, { fresh })]);
        expect(editPlan(withKey, [set(target, { fresh: null })]).text).toBe(before.text);
        const withPhase = editPlan(before, [add({ id: '007', name: 'New', fresh }, target)]);
        expect(editPlan(withPhase, [remove('007')]).text).toBe(before.text);
      }),
      runs,
    );
  });

  it('applies a batch like its edits one by one, and twice like once', () => {
    const anyId = fc.constantFrom('a', 'b', 'c', 'd', 'e');
    const fields = fc.dictionary(
      fc.constantFrom('description', 'custom', 'file_scope', 'category'),
      fc.constantFrom(null, 'one', 'x\ny'),
    );
    const edit = fc.oneof(
      fc.tuple(anyId, fields).map(([target, values]) => set(target, values)),
      fc.tuple(anyId, anyId).map(([target, after]) => add({ id: target, name: 'New' }, after)),
      anyId.map(remove),
    );
    const meaning = (plan) => plan.phases.map((phase) => ({ ...phase, extra: plain(phase.extra.custom) }));
    fc.assert(
      fc.property(style, fc.array(edit, { maxLength: 6 }), (chosen, edits) => {
        const before = planIn(chosen);
        const stepwise = edits.reduce((plan, next) => {
          const once = editPlan(plan, [next]);
          expect(editPlan(once, [next]).text).toBe(once.text);
          return once;
        }, before);
        expect(meaning(readPlan(editPlan(before, edits).bytes))).toEqual(meaning(stepwise));
      }),
      runs,
    );
  });

  it('reads a hand edit the same with and without the previous plan', () => {
    const outcome = (bytes, previous?) => {
      try {
        const { phases, problems, warnings } = readPlan(bytes, previous);
        return plain({ phases, problems, warnings });
      } catch (error) {
        expect(error.name).toBe('Unreadable');
        return error.message;
      }
    };
    fc.assert(
      fc.property(style, fc.nat(600), fc.nat(12), text, (chosen, at, length, typed) => {
        const before = planIn(chosen);
        const start = at % before.text.length;
        const bytes = Buffer.from(before.text.slice(0, start) + typed + before.text.slice(start + length));
        expect(outcome(bytes, before)).toBe(outcome(bytes));
      }),
      runs,
    );
  });

  it('writes any top-level value into front matter, twice over', () => {
    fc.assert(
      fc.property(
        fc.constantFrom('', 'Prose.\n', '---\n---\n', '---\r\na: 1 # c\r\n---', '---\n{"a": 1}\n---\n'),
        json,
        json,
        (source, first, second) => {
          const written = setFrontMatterValues('A.md', setFrontMatterValues('A.md', source, { value: first }), {
            value: second,
          });
          expect(plain(readFrontMatter('A.md', written).data.value)).toBe(plain(second));
        },
      ),
      runs,
    );
  });
});
