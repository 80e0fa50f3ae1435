import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readPlanner } from '../../../../src/features/imports/read-plan.js';
import { folderWith } from '../../../support/sample-plan.js';

describe('importing from Kiro', () => {
  const TASKS = `# Implementation Plan
- [x] 1. Set up
  - _Requirements: 1.1_
- [-] 2. Build
- [x] 2.1 Model
- [ ]* 2.2 Property test
- [~] 2.10 Routes
- [ ] 3. Ship
  - [ ] 3.1* Load test
    - _Depends: 1_

\`\`\`json
{ "waves": [{ "id": 0, "tasks": ["2.1", "2.2"] }, { "id": 1, "tasks": ["2.10"] }] }
\`\`\`
`;

  it('keeps ids, nests by number, follows the waves, and waits for nothing optional', () => {
    const { format, source, phases } = readPlanner(folderWith({ '.kiro/specs/login/tasks.md': TASKS }));
    const optional = { priority: 'low', optional: true };
    expect(format).toEqual('kiro');
    expect(source).toEqual('login');
    expect(phases).toStrictEqual([
      { id: '1', name: 'Set up', status: 'completed', description: '- _Requirements: 1.1_' },
      { id: '2', name: 'Build', status: 'in_progress', depends_on: ['2.1', '2.10'] },
      { id: '2.1', name: 'Model', status: 'completed', parent: '2' },
      { id: '2.2', name: 'Property test', parent: '2', ...optional },
      { id: '2.10', name: 'Routes', parent: '2', depends_on: ['2.1'] },
      { id: '3', name: 'Ship' },
      { id: '3.1', name: 'Load test', parent: '3', depends_on: ['1'], ...optional, description: '- _Depends: 1_' },
    ]);
  });

  it('does not choose among specs', () => {
    const dir = folderWith({ '.kiro/specs/a/tasks.md': TASKS, '.kiro/specs/b/tasks.md': TASKS });
    for (const path of ['.', '.kiro', '.kiro/specs']) {
      expect(() => readPlanner(join(dir, path))).toThrow('holds 2 Kiro specs');
    }
  });
});

describe('importing from beads', () => {
  const link = (depends_on_id, type) => ({ depends_on_id, type });
  const read = (lines, options?) => {
    const text = lines.map((line) => (typeof line === 'string' ? line : JSON.stringify(line))).join('\r\n');
    return readPlanner(join(folderWith({ '.beads/issues.jsonl': text }), '.beads'), options);
  };

  it('makes a phase of each issue, and a dependency only of what blocks', () => {
    const dependencies = [link('s-1', 'parent-child'), link('s-2', 'blocks'), link('s-3', 'related')];
    const { format, phases, notes } = read([
      { id: 's-1', title: 'Shop', status: 'open', priority: 0, issue_type: 'epic' },
      { id: 's-1.1', title: 'Cart', status: 'hooked', priority: 2, description: 'Why', design: 'How', dependencies },
      '',
      { id: 's-2', title: 'Base', status: 'closed', priority: 4, updated_at: '2026-02-01T00:00:00Z' },
      { id: 's-2', title: 'Base', status: 'open', updated_at: '2026-01-01T00:00:00Z' },
      { id: 's-3', title: 'Gone', status: 'tombstone' },
      { _type: 'memory', key: 'a' },
    ]);
    expect(format).toBe('beads');
    expect(phases).toStrictEqual([
      { id: 's-1', name: 'Shop', depends_on: ['s-1.1'], priority: 'high', category: 'epic' },
      {
        id: 's-1.1',
        name: 'Cart',
        status: 'in_progress',
        parent: 's-1',
        depends_on: ['s-2'],
        priority: 'medium',
        description: 'Why\n\nDesign:\nHow',
      },
      { id: 's-2', name: 'Base', status: 'completed', priority: 'low' },
    ]);
    expect(notes.join('\n')).toMatch(/twice.*s-2.*line 7.*s-1.1 related s-3.*left out: s-3/s);
  });

  it('names the line that it cannot read', () => {
    const first = { id: 'a', title: 'A' };
    expect(() => read([first, '{"id": "b", "title": '])).toThrow(/line 2|:2:/);
    expect(() => read([first, '<<<<<<< HEAD'])).toThrow('merge conflict');
    expect(() => read([first, { level: 'info' }])).toThrow('not an issue of beads');
    expect(() => read([first], { by: 'heading' })).toThrow('not a plan of headings');
  });
});

describe('importing from Ralph', () => {
  it('makes a phase of each story, in the order of their priority', () => {
    const userStories = [
      { id: 'US-1', title: 'Filter', description: 'Why', acceptanceCriteria: ['a', 'b'], priority: 10, passes: false },
      { id: 'US-2', title: 'Field', priority: 2, passes: true, notes: '' },
      { id: 'US-3', title: 'Sort', priority: 'high', passes: 'false', dependsOn: ['US-2'] },
    ];
    expect(readPlanner(folderWith({ 'prd.json': { branchName: 'ralph/sorting', userStories } }))).toStrictEqual({
      format: 'ralph',
      source: 'sorting',
      notes: ['Fields not carried over: branchName.'],
      phases: [
        { id: 'US-2', name: 'Field', status: 'completed' },
        { id: 'US-1', name: 'Filter', description: 'Why\n\nAcceptance criteria:\n- a\n- b' },
        { id: 'US-3', name: 'Sort', depends_on: ['US-2'], priority: 'high' },
      ],
    });
  });

  it('refuses another kind of prd.json', () => {
    expect(() => readPlanner(folderWith({ 'prd.json': [{ steps: [] }] }))).toThrow("nor Ralph's");
  });
});
