import { format } from 'prettier';
import { describe, expect, it } from 'vitest';
import * as z from 'zod';
import { planFrontMatter } from '../../../src/files/front-matter/json-schemas.js';
import { editPlan } from '../../../src/files/plan/edit.js';
import { readPlan } from '../../../src/files/plan/plan-file.js';
import { fieldsOf, PHASE_KEY_NAMES } from '../../../src/model/phase.js';
import { Unreadable } from '../../../src/model/refusal.js';
import { normaliseStatus, phaseKeyName } from '../../../src/model/spellings.js';
import { encodeText } from '../../../src/model/text/encoding.js';
import { fenced, planOf, read, set, thrown } from '../plan-text.js';

const CLEAN = `---
phases:
  - id: schema
    name: Café schema
    status: completed
  - id: api # comments stay
    name: REST API
    status: failed
    depends_on: [schema]
    parallel: true
    file_scope: [src/api/**]
    verify: npm run test:api
    priority: {urgency: 4, dependencies: 0}
    due: 2026-03-01
---
## api
Build it.

Then test it.
`;
const utf16 = (text) => Buffer.from(text, 'utf-16le');
const located = (problems) => problems.map(({ line, column, message }) => `${line}:${column} ${message}`);

describe('reading a plan', () => {
  it('fills in defaults and keeps unknown keys', () => {
    expect(read(CLEAN).phases[1]).toEqual({
      id: 'api',
      name: 'REST API',
      status: 'failed',
      depends_on: ['schema'],
      parallel: true,
      file_scope: ['src/api/**'],
      verify: ['npm run test:api'],
      attempts: 0,
      priority: { urgency: 4, dependencies: 0 },
      extra: { due: '2026-03-01' },
    });
  });

  it.each([
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['CR', (text) => text.replaceAll('\n', '\r')],
    ['mixed line ends', (text) => text.replace(/(schema|---|true)\n/g, '$1\r\n')],
    ['a BOM', (text) => `\ufeff${text}`],
    ['UTF-16 from Notepad', (text) => utf16(`\ufeff${text.replaceAll('\n', '\r\n')}`)],
    ['UTF-16 big-endian', (text) => utf16(`\ufeff${text}`).swap16()],
    ['no final newline', (text) => text.trimEnd()],
    ['blank lines above', (text) => `\n \n${text}`],
    ['a title above', (text) => `# Plan\n${text}`],
    ['an underlined title above', (text) => `Plan\n---\n\n${text}`],
    ['a comment above', (text) => `<!-- prettier-ignore -->\n\n${text}`],
    ['spaces after the fences', (text) => text.replaceAll('---\n', '--- \t\n')],
    ['a named language', (text) => text.replace('---', '---yaml')],
    ['dots as the closing fence', (text) => text.replace('---\n##', '...\n##')],
    ['unindented dashes', (text) => text.replace(/^ {2}/gm, '')],
    ['everything indented', (text) => text.replace(/^(phases| )/gm, '  $1')],
    [
      'other spellings',
      (text) =>
        text
          .replace('phases', 'Phases')
          .replace('completed', 'Done')
          .replace('depends_on: [schema]', 'dependsOn: schema')
          .replace('true', 'Yes')
          .replace('file_scope', 'File Scope'),
    ],
    ['Prettier', (text) => format(text, { parser: 'markdown' })],
    ['Prettier with narrow lines', (text) => format(text, { parser: 'markdown', printWidth: 20, endOfLine: 'crlf' })],
  ])('reads %s like the clean file, and writes it back the same way', async (_, form) => {
    const plan = readPlan(Buffer.from(await form(CLEAN)));
    expect(plan.phases).toEqual(read(CLEAN).phases);
    expect(plan.problems).toEqual([]);
    expect(plan.warnings).toEqual([]);
    expect(plan.brief('api')).toBe('Build it.\n\nThen test it.');
    const expected = Buffer.from(await form(CLEAN.replace('failed', 'blocked')));
    expect(editPlan(plan, [set('api', { status: 'blocked' })]).bytes).toEqual(expected);
  });

  it('warns of text that YAML silently reads otherwise', () => {
    const plan = read(fenced('phases:\n  - id: a\n    name: Fix #12\n  - {id: b, name: B, status:done}'));
    expect(located(plan.warnings)).toEqual([
      expect.stringMatching(/^4:11 .*quotes/),
      expect.stringMatching(/^5:22 .*space after the colon/),
    ]);
  });

  it('takes text as typed', () => {
    const ids = ['1.1', '1.10', '007', '1e3', 'true', 'null', '0x1F'];
    const last = `id: z, name: 2.50, depends_on: [${ids}], parent: 007, approved_for: 1234e56, approved_at: 2026-03-01, verify: true`;
    const plan = read(planOf(...ids.map((id) => `id: ${id}, name: N`), last));
    expect(plan.problems).toEqual([]);
    expect(plan.byId.get('z')).toMatchObject({
      name: '2.50',
      depends_on: ids,
      parent: '007',
      approved_for: '1234e56',
      approved_at: '2026-03-01',
      verify: ['true'],
    });
  });

  it('gives unknown keys their core types, and treats __proto__ as any other', () => {
    const [phase] = read(
      planOf('id: a, name: A, n: 3, on: true, word: yes, big: 12345678901234567890, __proto__: {x: 1}, constructor: c'),
    ).phases;
    expect(JSON.stringify(phase.extra)).toBe(
      '{"n":3,"on":true,"word":"yes","big":"12345678901234567890","__proto__":{"x":1},"constructor":"c"}',
    );
    expect(Object.getPrototypeOf(phase.extra)).toBe(Object.prototype);
  });

  it('only warns of a lenient key that holds something of its own, and keeps that through an edit', () => {
    const text = planOf('id: a, name: A, Model: {tier: 2}, Covers: Login, allow_empty: sometimes');
    const plan = read(text);
    expect(plan.problems).toEqual([]);
    expect(located(plan.warnings)).toEqual([expect.stringContaining('model'), expect.stringContaining('allow_empty')]);
    expect(plan.phases[0]).toMatchObject({
      covers: ['Login'],
      extra: { model: { tier: 2 }, allow_empty: 'sometimes' },
    });
    expect(plan.phases[0]).not.toHaveProperty('model');
    expect(editPlan(plan, [set('a', { covers: 'Cart' })]).text).toBe(text.replace('Login', 'Cart'));
  });

  it('follows anchors, aliases and merge keys', () => {
    const plan = read(
      fenced(`one: &one {parallel: yes, category: x, dependsOn: [a]}
two: &two {category: y, verify: t}
phases:
  - {id: a, name: A, file_scope: &scope [src]}
  - {<<: [*one, *two], id: b, name: B, file_scope: *scope, depends_on: []}`),
    );
    expect(plan.problems).toEqual([]);
    expect(plan.phases[1]).toMatchObject({
      parallel: true,
      category: 'x',
      verify: ['t'],
      file_scope: ['src'],
      depends_on: [],
    });
  });

  it.each([
    ['# Plan\n\nProse.\n', false],
    [fenced('title: x'), false],
    [fenced('phases:'), true],
    [fenced('phases: []'), true],
  ])('finds no phases in %j', (text, hasPhaseList) => {
    expect(read(text)).toMatchObject({ phases: [], problems: [], hasPhaseList });
  });

  it('reuses unchanged phases, and sees a change to an anchor that they use', () => {
    const text = fenced('x: &x one\nphases:\n  - {id: a, name: *x }\n  - {id: b, name: B}\n  - {id: c, name: C}');
    const before = read(text);
    const after = readPlan(Buffer.from(text.replace('one', 'two').replace('C}', 'C} # note')), before);
    expect(after.phases[0].name).toBe('two');
    expect(after.phases[1]).toBe(before.phases[1]);
    expect(after.phases[2]).toBe(before.phases[2]);
  });

  it('knows the spellings of keys and statuses', () => {
    expect(['dependencies', 'depends-on', 'ID', 'owner', 'constructor'].map(phaseKeyName)).toEqual([
      'depends_on',
      'depends_on',
      'id',
      undefined,
      undefined,
    ]);
    expect(['In Progress', 'in-progress', 'DONE', 'To Do', 'soon'].map(normaliseStatus)).toEqual([
      'in_progress',
      'in_progress',
      'completed',
      'pending',
      undefined,
    ]);
  });

  it('agrees with the published schema', () => {
    const { items } = z.toJSONSchema(planFrontMatter.shape.phases.unwrap().unwrap());
    expect(Object.keys(items.properties)).toEqual(PHASE_KEY_NAMES);
    expect(planFrontMatter.safeParse({ phases: read(CLEAN).phases.map(fieldsOf) }).success).toBe(true);
    for (const factor of ['urgency', 'importance', 'effort', 'dependencies']) {
      for (const value of [-1, 0, 1, 2.5, 5, 6]) {
        const phases = [{ id: 'a', name: 'A', priority: { [factor]: value } }];
        expect(read(fenced(JSON.stringify({ phases }))).problems.length === 0).toBe(
          planFrontMatter.safeParse({ phases }).success,
        );
      }
    }
  });
});

describe('an invalid plan', () => {
  it('has every problem reported at once, with line and column', () => {
    const plan = read(
      fenced(`phases:
  - name: No id
  - id: schema
  - id: api
    name: A
    status: complted
    depends_on: [web, shema]
    file_scope: [src, ../out]
  - id: web
    name: [W]
    depends_on: api
    parallel: maybe
    priority: {urgency: 6, efort: 2}
    parent: nobody
  - {id: api, name: Again}
  - just text`),
    );
    expect(located(plan.problems)).toEqual([
      '3:5 This phase is missing its id. Add a line "id: ...".',
      '4:5 Phase "schema" is missing its name. Add a line "name: ...".',
      '7:13 Unknown status "complted". Did you mean "completed"? Use one of: pending, in_progress, completed, failed, deferred, blocked, skipped.',
      '8:18 Dependency cycle: api -> web -> api. Remove one of these links.',
      '8:23 Phase "api" has an unknown dependency "shema". Did you mean "schema"?',
      '9:23 file_scope "../out" leaves the project. Use a path relative to the project root, without "..".',
      '11:11 name must be text, not a list. If it is meant as text, put it in quotes.',
      '13:15 parallel must be true or false, not "maybe".',
      '14:25 urgency must be a whole number from 1 to 5, not "6".',
      '14:28 Unknown priority factor "efort". Did you mean "effort"? Use: urgency, importance, effort, dependencies.',
      '15:13 Phase "web" has an unknown parent "nobody". Add that phase, or remove the reference.',
      '16:10 Duplicate id "api". Give each phase its own id.',
      '17:5 A phase needs an id and a name. Write "- id: my-id" and, under it, "name: My name".',
    ]);
  });

  it.each([
    [`id: ${'x'.repeat(201)}, name: A`, 'longer than 200'],
    ['id: "a\\e[2J", name: A', 'control character'],
    ['id: " ", name: A', 'id is empty'],
    ['id: a, name: A, depends_on: a', 'cycle: a -> a'],
    ['id: a, name: A, parent: a', 'Parent cycle'],
    ['id: a, name: A, attempts: -1', 'whole number of 0 or more'],
    ['id: a, name: A, deps: [], depends_on: []', 'the same key'],
    ['id: a, name: A, depends_on: "b, b"', 'Did you mean the list [b, b]?'],
    ['id: a, name: A, verify: [echo a: b]', 'put it in quotes'],
    ...['/etc', 'a/../..', '..\\x', 'C:\\x', '~/x', '{a,..}/x', '{a,/etc}', '!../x'].map((path) => [
      `id: a, name: A, file_scope: '${path}'`,
      'leaves the project',
    ]),
  ])('says what is wrong with %s', (phase, message) => {
    expect(located(read(planOf(phase, 'id: b, name: B')).problems)).toEqual([expect.stringContaining(message)]);
  });

  it('allows dots that stay inside the project', () => {
    expect(
      read(
        planOf("id: a, name: A, file_scope: ['app/[...slug]/**', ./a..b, '(..)photo/x', 'app/(..)', '{1..3}', ~tmp]"),
      ).problems,
    ).toEqual([]);
  });

  it('reports a fault in an aliased value where the alias stands', () => {
    expect(read(fenced('x: &x {status: odd}\nphases:\n  - id: a\n    name: A\n    <<: *x')).problems).toMatchObject([
      { line: 6, column: 9 },
    ]);
  });

  it('finds a cycle through a very long chain', () => {
    const phases = Array.from(
      { length: 15_000 },
      (_, index) => `id: p${index}, name: P, deps: p${(index + 1) % 15_000}`,
    );
    expect(located(read(planOf(...phases)).problems)).toEqual([
      expect.stringMatching(/p0 -> p1 .* \(14960 more\) -> p0/),
    ]);
  });

  it('warns of keys that are near misses, and not of other words', () => {
    const plan = read(
      planOf('id: a, name: A, stauts: done, depend_on: b, date: x, owner: y, note: z, pr: 1, link: l, notes: n'),
    );
    expect(plan.warnings.map(({ message }) => message)).toEqual([
      'The key "stauts" has no effect. Did you mean "status"?',
      'The key "depend_on" has no effect. Did you mean "depends_on"?',
    ]);
    expect(located(read(fenced('phase: []\nverify: x')).warnings)).toEqual([
      expect.stringContaining('"phases"'),
      expect.stringContaining('SPEC.md'),
    ]);
  });
});

describe('an unreadable plan', () => {
  const withLine = (line) => fenced(`phases:\n  - id: a\n${line}\n  - id: b\n    name: B`);

  it.each([
    ['    owner: @sam', 'owner: "@sam"'],
    ['    name: Fix: login # soon', 'name: "Fix: login"'],
    ['    name: [WIP] login', 'name: "[WIP] login"'],
    ['    name: `git` support', 'name: "`git` support"'],
    ['    name: "Big" deal', `name: '"Big" deal'`],
    ["    name: 'It's late'", `name: "It's late"`],
    ['    name: {{ title }}', 'name: "{{ title }}"'],
    ['    file_scope: [*.ts]', 'file_scope: ["*.ts"]'],
    ['    file_scope: [src, **/*.{ts,js}]', 'file_scope: [src, "**/*.{ts,js}"]'],
    ['    file_scope: [app/[id]/page.tsx]', 'file_scope: ["app/[id]/page.tsx"]'],
    ['    file_scope: [src, !src/gen]', 'file_scope: [src, "!src/gen"]'],
    ['    file_scope: *.md', 'file_scope: "*.md"'],
    ['    file_scope: "src\\web"', "file_scope: 'src\\web'"],
    ['    verify: ! grep TODO', 'verify: "! grep TODO"'],
    ['\tname: A', 'tab'],
    ['    \tname: A', 'tab'],
    ['\u00a0\u00a0\u00a0\u00a0name: A', 'no-break space'],
    ['    name:\u00a0A\n    status: done', 'no-break space'],
    ['    name:A\n    status: done', 'space is missing'],
    ['    name: \x1b[1mA', 'control character'],
    ['```yaml', 'code fence'],
    ['    id: again', 'appears twice'],
    ['<<<<<<< HEAD', 'conflict marker'],
  ])('names the line and the fix for %j', (line, fix) => {
    const error = thrown(() => read(withLine(line)));
    expect(error).toBeInstanceOf(Unreadable);
    expect(error.problem).toMatchObject({ file: 'PLAN.md', line: 4, message: expect.stringContaining(fix) });
  });

  it.each([
    ['', 1, 'empty'],
    ['\ufeff \r\n', 1, 'empty'],
    ['\0\0\0\0', 1, 'NUL'],
    ['---\nphases:\n  - id: a\n', 1, 'never closed'],
    ['---\n', 1, 'never closed'],
    [fenced('phases'), 2, 'colon'],
    [fenced('- id: a\n  name: A'), 2, '"phases:"'],
    [`${CLEAN}<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n`, 20, 'conflict marker'],
    [`<<<<<<< HEAD\n${CLEAN}`, 1, 'conflict marker'],
  ])('refuses %j', (text, line, message) => {
    expect(thrown(() => read(text)).problem).toMatchObject({ line, message: expect.stringContaining(message) });
  });

  it('does not take a code sample or an underline for a conflict', () => {
    expect(read(`${CLEAN}\nNotes\n=======\n\`\`\`\n<<<<<<< HEAD\n>>>>>>> x\n\`\`\`\n`).problems).toEqual([]);
  });
});

describe('the limits', () => {
  const nested = (depth) => fenced(`x: ${'['.repeat(depth - 1)}${']'.repeat(depth - 1)}`);
  const chain = (length, link) =>
    fenced(
      ['a0: &a0 [word]', ...Array.from({ length }, (_, n) => `a${n + 1}: &a${n + 1} [${link(`*a${n}`)}]`)].join('\n'),
    );

  it.each([
    ['a file over 16 MB', () => 'x'.repeat(16 * 1024 * 1024 + 1)],
    ['50,001 phases', () => fenced(`phases:\n${'- a\n'.repeat(50_001)}`)],
    ['50,001 phases on one line', () => fenced(`phases: [${'a,'.repeat(50_001)}]`)],
    ['65 levels', () => nested(65)],
    ['100,000 levels', () => nested(100_000)],
    ['depth reached through aliases', () => chain(70, (alias) => alias)],
    ['an alias bomb', () => chain(12, (alias) => Array(9).fill(alias).join(', '))],
    [
      'aliases spread over phases',
      () => fenced(`x: &x ${'y'.repeat(100_000)}\nphases:\n${'- {z: *x }\n'.repeat(200)}`),
    ],
  ])('refuse %s', (_, text) => {
    expect(thrown(() => read(text())).code).toBe('LIMIT_EXCEEDED');
  });

  it('allow 64 levels', () => {
    expect(read(nested(64)).problems).toEqual([]);
  });
});

describe('briefs', () => {
  it.each([
    ['utf-8', false],
    ['utf-8', true],
    ['utf-16le', true],
    ['utf-16be', true],
  ])('are found in %s (BOM: %s) after wide characters, and follow edits', (charset, bom) => {
    const text = `${planOf('id: a, name: План', 'id: b, name: B')}😀\r\n## a\r\né — 😀\r\n## Later\r\n漢字\r\n`;
    const plan = readPlan(encodeText(text, { charset, bom }));
    const briefs = (each) => [each.brief('a'), each.brief('b')];
    expect(briefs(plan)).toEqual(['é — 😀', undefined]);
    const longer = editPlan(plan, [{ op: 'set', id: 'a', fields: { description: 'Ещё' } }]);
    expect(briefs(longer)).toEqual(['é — 😀', undefined]);
    const renamed = editPlan(longer, [{ op: 'set', id: 'b', fields: { name: 'Later' } }]);
    expect(briefs(renamed)).toEqual(['é — 😀', '漢字']);
    expect(renamed.bytes).toEqual(encodeText(renamed.text, plan.encoding));
    const retyped = readPlan(encodeText(renamed.text.replace('é', 'More'), plan.encoding), renamed);
    expect(briefs(retyped)).toEqual(['More — 😀', '漢字']);
  });

  const withBody = (body) =>
    read(planOf('id: api, name: REST API', 'id: tests, name: Tests', 'id: 1.10, name: Later') + body);

  it.each([
    '## api',
    '## API',
    '# api',
    '## REST API',
    '## api: Anything',
    '## Phase api',
    '## `api`',
    '## **api** ##',
    '## api — REST API',
    '## Phase 2: REST API',
    '## 2. REST API',
    '## The server (api)',
    '## api REST API',
    '## ✅ api',
    'api\n---',
  ])('finds the heading %j', (heading) => {
    expect(withBody(`${heading}\n\nText.\n\n## Later\nOther.\n`).brief('api')).toBe('Text.');
  });

  it('runs through sub-headings and code, up to the next heading as high or of another phase', () => {
    const brief = 'One.\n### Tests\n```sh\n# api\n## 1.10\n```\nTwo.';
    const plan = withBody(`# REST API\nTitle.\n## api\n${brief}\n### 1.10\nThree.\n## Notes\nNo.\n## tests\nFour.\n`);
    expect(['api', '1.10', 'tests', 'nobody'].map((id) => plan.brief(id))).toEqual([
      brief,
      'Three.',
      'Four.',
      undefined,
    ]);
  });

  it('is not misled by a heading that only mentions the phase', () => {
    const plan = withBody('## api design notes\nNo.\n## 1.1\nNo.\n');
    expect(plan.brief('api')).toBeUndefined();
    expect(plan.brief('1.10')).toBeUndefined();
  });
});
