import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readPlanner } from '../../../../src/features/imports/read-plan.js';
import { reconcile } from '../../../../src/features/imports/reconcile.js';
import { folderWith, planOf } from '../../../support/sample-plan.js';

const read = (text, options?, name = 'notes.md') => readPlanner(join(folderWith({ [name]: text }), name), options);
const column = (text, key, options?) => read(text, options).phases.map((phase) => phase[key]);
const notesOn = (text, options?) => read(text, options).notes.join('\n');
const FENCE = '```';

describe('importing prose under "Phase N" headings', () => {
  const BILLING = `Charge cards.\n\n### Step 1: Keys\n${FENCE}sh\n## Phase 9\n${FENCE}`;
  const PLAN = `# Shop\n## Phase 1 — Schema\n- [x] Tables\n## Phase 2: Billing\n${BILLING}\n## Phase 3: Launch\n- [x] DNS\n- [ ] Mail`;

  it('keeps a phase that has no checkboxes, with all that is under it', () => {
    expect(read(PLAN).phases).toStrictEqual([
      { id: 'phase-1-schema', name: 'Phase 1 — Schema', status: 'completed', description: '- [x] Tables' },
      { id: 'phase-2-billing', name: 'Phase 2: Billing', description: BILLING },
      { id: 'phase-3-launch', name: 'Phase 3: Launch', description: '- [x] DNS\n- [ ] Mail' },
    ]);
    expect(notesOn(PLAN)).toContain('--by checkbox would leave out: phase 2.');
  });

  it('reads the checkboxes when asked, and names what that drops', () => {
    expect(column(PLAN, 'id', { by: 'checkbox' })).toEqual(['tables', 'dns', 'mail']);
    expect(notesOn(PLAN, { by: 'checkbox' })).toContain('only --by heading imports them: phase 2.');
    expect(() => read('## Phase 1', { by: 'checkbox' })).toThrow('has no checkboxes');
  });

  it('reads the checkboxes where every phase has some, and mentions the other way', () => {
    const text = '## Phase 1\n- [ ] a\n## Phase 2\n- [ ] b';
    expect(column(text, 'id')).toEqual(['a', 'b']);
    expect(notesOn(text)).toContain('--by heading');
    expect(column(text, 'id', { by: 'heading' })).toEqual(['phase-1', 'phase-2']);
    expect(column('## Front\n- [ ] a\n## Back\n- [ ] b', 'id', { by: 'heading' })).toEqual(['front', 'back']);
  });

  it('keeps a checklist beside a lone phase heading, and says so', () => {
    const text = '- [ ] a\n## Phase 2 (later)\nIdeas';
    expect(column(text, 'id')).toEqual(['a']);
    expect(notesOn(text)).toContain('only --by heading imports them: phase 2.');
  });

  it('names a heading that may be work or may be done, where it is not read so', () => {
    const notes = notesOn(
      '## Goal\n## Phase 1: API (done) and UI\n## Polish\n## Phase 2\n## Final phase: Go\n## Risks',
    );
    expect(notes).toContain('became no phase: "Polish" on line 3; "Final phase: Go" on line 5.');
    expect(notes).toContain('whatever their status says: phase 1');
  });

  it("takes a phase's success criteria for no second phase", () => {
    const text = '## Phase 1: A\n## Phase 2: B\n## Criteria\n### Phase 1 Success:\n- [ ] Works';
    expect(column(text, 'id')).toEqual(['phase-1-a', 'phase-2-b']);
  });

  it.each([
    ['### Dependencies on earlier phases\n\nPhase 1 (models, errors), Phase 2 (keys).', ['phase-1', 'phase-2']],
    ['**Dependencies:**\n- Phase 2\n- 1 API key\n\n- Phase 1 was slow', ['phase-2']],
    ['- Depends on:\n  - Phase 2\n- Phase 1 was slow', ['phase-2']],
    ['### Dependencies\n- Phase 2 needs this\n- Unlocks Phase 1', undefined],
    ['Depends on Phase 1.', ['phase-1']],
    ['## Order\n- Phase 3 depends on Phases 1, 2 (models)', ['phase-1', 'phase-2']],
  ])('reads the dependencies in %j', (text, ids) => {
    expect(column(`## Phase 1\n## Phase 2\n## Phase 3\n${text}`, 'depends_on')).toEqual([undefined, undefined, ids]);
  });

  it('keeps a table of phases beside a lone heading, and names no phase by its weeks', () => {
    const table = (a, b) => `| Phase | Weeks | End state |\n|-|-|-|\n| ${a} | 1 | Repo |\n| ${b} | 2–3 | Upload |\n`;
    expect(column(`${table(0, 1)}## Week 0\n## Success\n- [ ] Demo`, 'name')).toEqual(['Repo', 'Upload']);
    expect(column(`# Phase 2\n${table('2a', '2b')}- [ ] Demo`, 'id')).toEqual(['2a', '2b']);
    expect(notesOn(`${table(0, 1)}## Day 1\n- [ ] a\n## Day 2\n- [ ] b`)).toContain('left out: phase 0 on line 3');
  });

  it('knows the phases that were imported with a mark in their ids', () => {
    const before = planOf([
      { id: 'phase-1-a-x', name: 'Phase 1: A `[x]`' },
      { id: 'phase-2-b-x', name: 'Phase 2: B `[x]`' },
    ]);
    const { phases } = read('## Phase 1: A `[x]`\n## Phase 2: B `[x]`');
    expect(reconcile(before, phases, 'notes')).toMatchObject({ add: [], present: ['phase-1-a-x', 'phase-2-b-x'] });
  });

  it('takes "all `.svelte` files" for a pattern', () => {
    expect(column('### Task 1: Theme\n**Files:**\n- Modify: all `.svelte` files', 'file_scope')).toEqual([
      ['**/*.svelte'],
    ]);
  });

  it.each([
    ['Phase 1: Schema ✅ complete', 'Phase 1: Schema', 'completed'],
    ['✓ Phase 1: Not found pages', 'Phase 1: Not found pages', 'completed'],
    ['Phase 1 ✅ — Pending orders', 'Phase 1 — Pending orders', 'completed'],
    ['Phase 1: Schema — DONE', 'Phase 1: Schema', 'completed'],
    ['Phase 1: Schema COMPLETE', 'Phase 1: Schema', 'completed'],
    ['**Phase 1: Schema (completed 2026-01-02)**', 'Phase 1: Schema', 'completed'],
    ['[x] Phase 1: Schema', 'Phase 1: Schema', 'completed'],
    ['Phase 1: Schema\n**Status:** Done', 'Phase 1: Schema', 'completed'],
    ['Phase 1: Schema `[x]`', 'Phase 1: Schema', 'completed'],
    ['Phase 1: Schema [~]', 'Phase 1: Schema', 'in_progress'],
    ['Phase 1: Schema `[ ]`', 'Phase 1: Schema', undefined],
    ['[DONE] Phase 1: Schema', 'Phase 1: Schema', 'completed'],
    ['DONE: Phase 1: Schema', 'Phase 1: Schema', 'completed'],
    ['[Backend] Phase 1: Schema', '[Backend] Phase 1: Schema', undefined],
    ['Phase 1 (done): Schema', 'Phase 1: Schema', 'completed'],
    ['Phase 1 — DONE — Schema', 'Phase 1 — Schema', 'completed'],
    ['Phase 1: Schema [DONE] (2 days)', 'Phase 1: Schema (2 days)', 'completed'],
    ['Phase 1: Schema: DONE', 'Phase 1: Schema', 'completed'],
    ['Phase 1: Schema *(complete)*', 'Phase 1: Schema', 'completed'],
    ['Phase 1: Schema (Status: Complete)', 'Phase 1: Schema', 'completed'],
    ['Phase 1: Schema :white_check_mark:', 'Phase 1: Schema', 'completed'],
    ['Phase 1: Schema\n### Status\n\nDone', 'Phase 1: Schema', 'completed'],
    ['Phase 1: API (done) and UI', 'Phase 1: API (done) and UI', undefined],
    ['Phase 1: Schema [deferred]', 'Phase 1: Schema', 'deferred'],
    ['~~Phase 1: Schema~~', 'Phase 1: Schema', 'skipped'],
    ['Phase 1: Schema (due 2026-01-02)', 'Phase 1: Schema (due 2026-01-02)', undefined],
    ['Phase 1: Mark as done', 'Phase 1: Mark as done', undefined],
    ['Phase 1: Search - complete rewrite', 'Phase 1: Search - complete rewrite', undefined],
    ['Phase 1: Schema (not done)', 'Phase 1: Schema (not done)', undefined],
    ['Phase 1: Schema NOT DONE', 'Phase 1: Schema NOT DONE', undefined],
    ['Phase 1: Schema ✅ partly', 'Phase 1: Schema partly', undefined],
    ['Phase 1: Schema\nStatus: done except indexes', 'Phase 1: Schema', undefined],
    ['3. Phase 0 — Schema', '3. Phase 0 — Schema', undefined],
    ['Optional Phase Five', 'Optional Phase Five', undefined],
  ])('reads the heading %j', (heading, name, status) => {
    const { phases } = read(`## ${heading}\n## Phase 2\n## Risks`);
    expect(phases.map((phase) => [phase.name, phase.status])).toEqual([
      [name, status],
      ['Phase 2', undefined],
    ]);
  });

  it.each([
    ['# Phase 3 plan\n## Step 1\n- [ ] a\n## Step 2', ['step-1', 'step-2']],
    ['## Milestone 1\n### Phase 1\n- [ ] a\n### Phase 2\n## Milestone 2', ['phase-1', 'phase-2', 'milestone-2']],
    ['## Phase 1\n### Step 1\n## Phase 2', ['phase-1', 'phase-1.step-1', 'phase-2']],
    ['**Phase 1: A**\n- [x] a\n\n**Phase 2: B** (May)\nText', ['phase-1-a', 'phase-2-b-may']],
    ['---\nid: shop_plan\ntitle: Shop\nstatus: draft\n---\n## Phase 1\n## Phase 2', ['phase-1', 'phase-2']],
    [
      '## Phase 1: A\n## Phase 3: C\n## Order\n|Phase|Name|\n|-|-|\n|1|A|\n|2|B|',
      ['phase-1-a', 'phase-2-b', 'phase-3-c'],
    ],
  ])('finds the phases of %j', (text, ids) => {
    expect(column(text, 'id')).toEqual(ids);
  });

  it('takes a tick from a summary only where that is about the same phase, and names the others', () => {
    const list = '- [x] Phase 1: the audio\n- [x] Phase 2: HDR\n- [x] Phase 3 tests pass';
    const text = `${list}\n## Phase 1: Audio\n## Phase 2: Input\n## Phase 3: Tests\n## Phase 4\n### ✅ Phase 4 checked`;
    expect(column(text, 'status')).toEqual(['completed', undefined, undefined, undefined]);
    expect(notesOn(text)).toContain('phase 2 on line 2; phase 3 on line 3; phase 4 on line 8.');
  });

  it('does not take a picture for a tick', () => {
    const text = '## 🧩 Model\n## 🔌 Input\n## ✅ Tests\n## 💡 Hints\n## 🚀 Launch';
    expect(column(text, 'status').filter(Boolean)).toEqual([]);
    expect(notesOn(text)).toContain('not read as done: line 3');
  });

  it('says when a fence that is never closed hides a phase, or a number comes twice', () => {
    expect(notesOn(`## Phase 1\n${FENCE}js\n## Phase 2`)).toContain('are no phases: line 3.');
    expect(notesOn('## Phase 1: A\n## Phase 1: B')).toContain('one number, and each became a phase: phase 1.');
  });

  it('knows a phase again after it was ticked off', () => {
    const named = (name) => ({ id: name.toLowerCase().replace(/\W+/g, '-'), name });
    const before = planOf(['Phase 1: A', 'Phase 2: B - DONE'].map(named));
    expect(reconcile(before, read('## Phase 1: A\n## Phase 2: B - DONE').phases, 'notes').add).toEqual([]);
    const ticked = PLAN.replace('Launch', 'Launch ✅ DONE').replace('[ ] Mail', '[x] Mail');
    expect(reconcile(planOf(read(PLAN).phases), read(ticked).phases, 'notes').add).toEqual([]);
  });
});

describe('importing a table of phases', () => {
  it('makes a phase of each row, and none of the criteria', () => {
    const text = `| Phase | Weeks | Delivers | Depends on | Status |
|:--|--|--|--|--|
| **0** | 1 | Repo and CI | — | ✅ Done |
| **1. Core** | 2 | \`a \\| b\` | Phase 0 | verified |
| | 1 | Errors | | |
| **Total** | 4 | | | |

- [x] Fast`;
    expect(read(text).phases).toStrictEqual([
      { id: '0', name: 'Repo and CI', status: 'completed', description: 'Weeks: 1\nDelivers: Repo and CI' },
      {
        id: '1',
        name: 'Core',
        depends_on: ['0'],
        description: 'Weeks: 2\nDelivers: `a | b`\nDepends on: Phase 0\nWeeks: 1\nDelivers: Errors',
      },
    ]);
    expect(notesOn(text)).toMatch(/not tasks were left out: line 8.*phase 1 \("verified"\)/s);
    expect(column(text, 'id', { by: 'checkbox' })).toEqual(['fast']);
  });

  it.each([
    ['| # | Phase | Goal |\n|-|-|-|\n| 0 | Base | x |\n| 1 | Core | y |', ['0 Base', '1 Core']],
    ['Week | Phase | Goal\n--|--|--\n1 | **P1: Base** | x\n3 | Phase 2a | y', ['P1 Base', '2a y']],
    ['|Phase|Deliverable|\n|-|-|\n|Ground work|x|\n|Core|y|', ['ground-work Ground work', 'Core Core']],
    ['|Risk|Phase|\n|-|-|\n|Slow|1|\n|Late|2|\n\n- [ ] a', ['a a']],
    ['|Phase|Input|\n|-|-|\n|Lexing|text|\n|Parsing|tokens|\n\n- [ ] a', ['a a']],
    [`${FENCE}\n|Phase|Goal|\n|-|-|\n|1|x|\n|2|y|\n${FENCE}\n- [ ] a`, ['a a']],
  ])('reads %j', (text, phases) => {
    expect(read(text).phases.map(({ id, name }) => `${id} ${name}`)).toEqual(phases);
  });

  it('finds a column of ticks under any header, and takes a phase for done only when all its rows are', () => {
    const text = '|Phase|Goal|Stand|\n|-|-|-|\n|1|a|✅|\n|2|b|✅|\n|2|c||';
    expect(column(text, 'status')).toEqual(['completed', undefined]);
  });
});

describe('importing from GSD', () => {
  const ROADMAP = `# Roadmap
<details>

- [x] Phase 6: Base (2/2 plans) -- completed 2026-01-02
</details>

- [ ] **Phase 7: Cart** - keeps items
- [ ] **Phase 8: Pay** - takes cards

### Phase 7: Cart
**Goal**: Keep items
**Depends on**: Nothing (runs beside Phase 6)
- [ ] 07-01-PLAN.md

### Phase 07.1: Totals (INSERTED)
**Depends on:** Phase 7 (3 models), Phase 6
- [x] 07.1-01-PLAN.md

### Phase 8: Pay
**Depends on**: Phases 6–7.1; parallel with Phase 9

## Progress
| Phase | Plans Complete | Status |
|--|--|--|
| 7. Cart | 1/1 | Complete |
| 8. Pay | 0/2 | Not started |
| 9. Ship | 0/0 | Deferred |
`;

  it('has each phase once, from its heading, the summary or the table', () => {
    const { format, phases, notes } = readPlanner(folderWith({ '.planning/ROADMAP.md': ROADMAP }));
    expect(format).toBe('gsd');
    expect(phases.map(({ id, name, status, depends_on }) => [id, name, status, depends_on])).toEqual([
      ['6', 'Base', 'completed', undefined],
      ['7', 'Cart', 'completed', undefined],
      ['07.1', 'Totals (INSERTED)', 'completed', ['7', '6']],
      ['8', 'Pay', undefined, ['6', '7', '07.1']],
      ['9', 'Ship', 'deferred', undefined],
    ]);
    expect(phases[1].description).toContain('**Goal**: Keep items');
    expect(notes).toContain('Marked as done, though boxes are open: phase 7.');
    expect(read(ROADMAP).phases).toEqual(phases);
  });
});

describe('importing from superpowers', () => {
  const FILES = [
    '**Files:**',
    '- Create: `src/a.py`, `Makefile`',
    '- Modify: `src/b.py:12-30` (call `run` from `main`)',
    '- Test: tests/a.py — new',
    '- Read: `docs/c.md`',
  ].join('\n');
  const SAMPLE = `${FENCE}markdown\n${FENCE}sh\nls\n${FENCE}\nSay:\n${FENCE}\n**Status:** ✅\n${FENCE}\n## Step 3\n${FENCE}`;
  const BRIEF = `${FILES}\n\n- [ ] **Step 1: Write it**\n\n${SAMPLE}\n\nExpected: PASS`;
  const PLAN = `# Plan\n|Phase|Status|\n|-|-|\n|1|done|\n|2|later|\n\n## Phase 1: Core\n### Task 1: Parser\n\n${BRIEF}\n\n---\n### Task 2: Check\n- [x] **Step 1: Run**`;

  it('makes a phase of each task, scoped to its files, with samples of Markdown whole', () => {
    const { format, phases, notes } = read(PLAN);
    const [category, file_scope] = ['Phase 1: Core', ['src/a.py', 'Makefile', 'src/b.py', 'tests/a.py']];
    expect(format).toBe('superpowers');
    expect(phases).toStrictEqual([
      { id: 'task-1-parser', name: 'Task 1: Parser', file_scope, category, description: BRIEF },
      {
        id: 'task-2-check',
        name: 'Task 2: Check',
        status: 'completed',
        category,
        description: '- [x] **Step 1: Run**',
      },
    ]);
    expect(notes).toContain('Rows that match no heading were left out: phase 2 on line 5.');
  });

  it('does not take a task of another plan for its own', () => {
    const plan = (first, check) => read(`## Task 1: ${first}\n## Task 2: Final checks\nRun ${check}`).phases;
    const { add } = reconcile(planOf(plan('Cart', 'a')), plan('Login', 'b'), 'login');
    expect(add.map(({ id }) => id)).toEqual(['login-task-1-login', 'login-task-2-final-checks']);
  });

  it('reads every list of files in a task', () => {
    const text = '## Task 1\n**Files:** `a.md`\n- [ ] x\n### Task 1a\n**Files:**\n- Delete: `b/`';
    expect(column(text, 'file_scope')).toEqual([['a.md', 'b/']]);
  });
});
