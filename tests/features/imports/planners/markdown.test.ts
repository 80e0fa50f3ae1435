import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { pathsIn } from '../../../../src/features/imports/markdown/outline.js';
import { readPlanner } from '../../../../src/features/imports/read-plan.js';
import { reconcile } from '../../../../src/features/imports/reconcile.js';
import { editPlan } from '../../../../src/files/plan/edit.js';
import { readPlan } from '../../../../src/files/plan/plan-file.js';
import { encodeText } from '../../../../src/model/text/encoding.js';
import { folderWith } from '../../../support/sample-plan.js';

const read = (text, options?) => readPlanner(join(folderWith({ 'PLAN.md': text }), 'PLAN.md'), options);
const column = (text, key) => read(text).phases.map((phase) => phase[key]);

const FEATURE = `# Tasks: Shop
- [P] marks tasks that can run together

## Phase 1: Setup
- [X] T001 Create the project
- [ ] T002 [P] Add linting in config/lint.json
- [ ] **T003** [P] Add CI

## Phase 3.1: Cart
- [ ] T004 [P] [US1] Cart model
  - File: \`src/cart.ts\`
  - [ ] rounds prices
- [ ] T004A: Totals (depends on T001-T003)
- [ ] ~~T005 Coupons~~

\`\`\`
- [ ] T900 An example
\`\`\`
<!--
- [ ] T901 A sample
-->
- [ ] Every story has tests
`;

describe('importing from Spec Kit', () => {
  it('takes dependencies from line order, [P] and "depends on", and scopes from paths', () => {
    const [setup, cart] = [{ category: 'Phase 1: Setup' }, { category: 'Phase 3.1: Cart' }];
    const { format, source, phases, notes } = readPlanner(folderWith({ 'specs/001-shop/tasks.md': FEATURE }));
    expect(format).toEqual('spec-kit');
    expect(source).toEqual('001-shop');
    expect(phases).toStrictEqual([
      { id: 'T001', name: 'Create the project', status: 'completed', ...setup },
      {
        id: 'T002',
        name: 'Add linting in config/lint.json',
        depends_on: ['T001'],
        parallel: true,
        file_scope: ['config/lint.json'],
        ...setup,
      },
      { id: 'T003', name: 'Add CI', depends_on: ['T001'], parallel: true, ...setup },
      {
        id: 'T004',
        name: '[US1] Cart model',
        depends_on: ['T002', 'T003'],
        parallel: true,
        file_scope: ['src/cart.ts'],
        description: '- File: `src/cart.ts`\n- [ ] rounds prices',
        ...cart,
      },
      { id: 'T004A', name: 'Totals (depends on T001-T003)', depends_on: ['T004', 'T001', 'T002', 'T003'], ...cart },
      { id: 'T005', name: 'Coupons', status: 'skipped', depends_on: ['T004A'], ...cart },
    ]);
    expect(notes[0]).toBe('Checkboxes that are not tasks were left out: line 22.');
  });

  it('reads the same however the file was saved', () => {
    const saved = encodeText(FEATURE.replaceAll('\n', ' \r\n'), { charset: 'utf-16le', bom: true });
    expect(read(saved)).toEqual(read(FEATURE));
    expect(read(FEATURE.replace(/.*T001 Create.*/, '\x1b[32m$&\x1b[0m'))).toEqual(read(FEATURE));
  });

  it('reads tasks written as headings', () => {
    expect(column('### T001: Models\nText\n### T002 [P] Views\n', 'name')).toEqual(['Models', 'Views']);
    expect(column('### - [x] T001 Models\nText\n### - [ ] T002 Views', 'description')).toEqual(['Text', undefined]);
  });

  it('lets a stated dependency overrule line order', () => {
    expect(column('- [ ] T001 A (depends on T002)\n- [ ] T002 B', 'depends_on')).toEqual([['T002'], undefined]);
  });

  it.each([
    ['Edit `src/a.{h,cpp}`, (lib/b.py) and docs/.', ['src/a.{h,cpp}', 'lib/b.py', 'docs/']],
    ['`app/(shop)/[id]/page.tsx`에 README.md src\\c.cs:12', ['app/(shop)/[id]/page.tsx', 'README.md', 'src/c.cs']],
    ['GET /api/users read/write Next.js/Nuxt.js https://a.b/c.html Cart.kt per contracts/api.yaml 60ns/件', []],
  ])('finds the paths in %j', (text, paths) => {
    expect(pathsIn(text)).toEqual(paths);
  });

  it('does not choose among features', () => {
    const dir = folderWith({ 'specs/001-a/tasks.md': FEATURE, 'specs/002-b/tasks.md': FEATURE });
    expect(() => readPlanner(dir)).toThrow('holds 2 Spec Kit features');
    expect(readPlanner(join(dir, 'specs/002-b')).source).toBe('002-b');
  });
});

describe('importing a Markdown checklist', () => {
  const PLAN = `# Shop\nSome prose.\n\n## Backend\n- [x] **Schema**\n* [ ] API\n\t1. [ ] Write tests\n\t   Use \`npm test\`.\n`;

  it('makes nested items subtasks and headings categories', () => {
    expect(read(PLAN)).toStrictEqual({
      format: 'checklist',
      source: 'PLAN',
      notes: ['Text outside the tasks was not carried over: 1 line.'],
      phases: [
        { id: 'schema', name: 'Schema', status: 'completed', category: 'Backend' },
        { id: 'api', name: 'API', depends_on: ['api.write-tests'], category: 'Backend' },
        { id: 'api.write-tests', name: 'Write tests', parent: 'api', description: 'Use `npm test`.' },
      ],
    });
  });

  it('turns a prose PLAN.md into a valid plan, to which importing it again adds nothing', () => {
    const edits = read(PLAN).phases.map((phase) => ({ op: 'add', phase }));
    const plan = editPlan(readPlan(Buffer.from(PLAN)), edits);
    expect(plan.problems).toEqual([]);
    expect(plan.warnings).toEqual([]);
    expect(reconcile(plan, read(plan.bytes).phases, 'PLAN')).toEqual({
      add: [],
      present: ['schema', 'api', 'api.write-tests'],
      notes: [],
    });
  });

  it('keeps ids when lines are inserted', () => {
    const grown = PLAN.replace('- [x]', '- [ ] Login\n  - [ ] Write tests\n- [x]');
    expect(column(grown, 'id')).toEqual(['login', 'login.write-tests', ...column(PLAN, 'id')]);
  });

  it('gives every item an id of its own, and loses no text', () => {
    const long = 'word '.repeat(50);
    const text = `- [ ] 数据库\n- [ ] 🎉\n- [ ] Test\n## UI\n- [ ] Test\n- [ ] ${long}a\n- [ ] ${long}b`;
    const cut = expect.stringMatching(/^(word-){7}[0-9a-f]{4}$/);
    expect(column(text, 'id')).toEqual(['数据库', expect.stringMatching(/^task-/), 'test', 'ui.test', cut, cut]);
    expect(column(text, 'description').at(-1)).toBe(`${long}b`);
  });

  it('keeps ids that the items carry, with their dependencies', () => {
    const text = '- [ ] 1.10 Retry after 3 failures\n- [ ] API-2: Routes\n- [ ] 3. Ship (depends on 1.10, API-2)';
    expect(column(text, 'id')).toEqual(['1.10', 'API-2', '3']);
    expect(column(text, 'depends_on')).toEqual([undefined, undefined, ['1.10', 'API-2']]);
    expect(column('- [ ] 1.5 GB limit\n- [ ] UTF-8 names', 'name')).toEqual(['1.5 GB limit', 'UTF-8 names']);
  });

  it('reads checkboxes as people type them', () => {
    const text = '- [] a\n-[X] b\n+ [ x ] c\n-\u00a0[/] d\n[ ] e\n- [-] f\n- [x](link) no\n- [1] no';
    expect(column(text, 'status')).toEqual([undefined, 'completed', 'completed', 'in_progress', undefined, undefined]);
    expect(read(text).notes[1]).toContain('[-] on line 6');
  });

  it.each([
    ['## Goals\n- fast\n## Phase 1: Schema ✅\n- tables\n## Phase 2: API', ['phase-1-schema', 'phase-2-api']],
    ['- a remark\n\n1. Schema\n2. API\n   1. Routes', ['schema', 'api', 'api.routes']],
    ['---\nphases: []\n---\n- Schema\n  - Tables', ['schema', 'schema.tables']],
    ['## Goals\n1. Fast\n## Next steps\n- Schema', ['schema']],
    ['## Solver\nText\nMore\n1. Pick\n## Board\nText\n1. Draw', ['solver', 'board']],
    ['# Shop\n\n---\nphases:\n  - id: a\n---\n- Schema', ['schema']],
    ['Plan\n====\n\nSchema\n------\nText', ['schema']],
  ])('finds the tasks of the prose plan %j', (text, ids) => {
    expect(column(text, 'id')).toEqual(ids);
    expect(read(text).notes.join()).toContain('no checkboxes');
  });

  it.each([
    ['1. [ ] a\n  - [ ] b\n          - [ ] c', ['a', 'a.b', 'a.b.c']],
    ['Text\n7. [ ] a\n\nText\n\n    - [ ] b', ['a', 'b']],
    ['<details>\n- [ ] a\n</details>\n\n> - [ ] b', ['a', 'b']],
    ['- [ ] a\n    ```\n- [ ] code\n    ```\n- [ ] b', ['a', 'b']],
    ['````\n```\n- [ ] code\n```\n````\n<!--\n- [ ] old -->\n* * *\n- [ ] a', ['a']],
  ])('finds the tasks as they are meant in %j', (text, ids) => {
    expect(column(text, 'id')).toEqual(ids);
  });

  it('takes dashes below a paragraph for a rule, and an indented # for code', () => {
    const text = '## Phase 1\nTables\n---\n## Phase 2\nRun:\n\n    # Phase 3';
    expect(column(text, 'description')).toEqual(['Tables', 'Run:\n\n    # Phase 3']);
  });

  it("says that front matter is left behind, unless it is the plan's own", () => {
    const text = '---\nphases: []\n---\n- [ ] a';
    expect(read(text).notes).toEqual(['Front matter was not carried over: PLAN.md.']);
    expect(read(text, { isOwnPlan: true }).notes).toEqual([]);
  });

  it('refuses what holds no plan', () => {
    expect(() => read('Only prose.')).toThrow('No tasks were found');
    expect(() => read('- [ ] a\n<<<<<<< HEAD\n- [ ] b')).toThrow('line 2 has a merge conflict');
    expect(() => read(Buffer.from([80, 75, 3, 4, 0]))).toThrow('is not a text file');
    expect(() => read(PLAN, { tag: 'x' })).toThrow('has no tags');
    expect(() => read('- [ ] a\n'.repeat(50_001))).toThrow('more than 50000 tasks');
    expect(() => readPlanner(folderWith({}))).toThrow('holds no plan');
    expect(() => readPlanner(join(folderWith({}), 'gone.md'))).toThrow('does not exist');
  });
});
