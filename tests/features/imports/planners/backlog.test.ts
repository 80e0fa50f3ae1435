import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readPlanner } from '../../../../src/features/imports/read-plan.js';
import { folderWith } from '../../../support/sample-plan.js';

const file = (yaml, body = '') => `---\n${yaml}\n---\n${body}`;

describe('importing from Backlog.md', () => {
  it.each(['', 'backlog', 'backlog/tasks'])('reads tasks, finished tasks and drafts, given %j', (path) => {
    const dir = folderWith({
      'backlog/config.yml': 'statuses: [Inbox, Doing, Shipped]',
      'backlog/completed/a.md': file('id: TASK-002\ntitle: Schema\nstatus: To Do'),
      'backlog/tasks/b.md': `\ufeff${file(
        'id: task-10\ntitle: API: v2\nstatus:\u00a0Inbox\nassignee: [@me, @you]\npriority: Ｈigh.\ndependencies:\n  - task-2',
        '\n## Description\n\n<!-- SECTION:DESCRIPTION:BEGIN -->\nWhy\n<!-- SECTION:DESCRIPTION:END -->\n\n- [ ] #1 Works\n',
      ).replaceAll('\n', '\r\n')}`,
      'backlog/tasks/c.md': file('id: task-10.1\ntitle: 1.10\nstatus: Shipped\nmodified_files: [./src/a.ts]'),
      'backlog/tasks/README.md': '# Tasks',
      'backlog/drafts/d.md': file('id: draft-1\ntitle: Idea\nstatus: Inbox\nmilestone: v2\ndependencies: [10]'),
      'backlog/archive/tasks/e.md': file('id: task-10\ntitle: Old'),
    });
    const { format, phases, notes } = readPlanner(join(dir, path));
    expect(format).toBe('backlog');
    expect(phases).toStrictEqual([
      { id: 'TASK-002', name: 'Schema', status: 'completed' },
      {
        id: 'task-10',
        name: 'API: v2',
        depends_on: ['TASK-002', 'task-10.1'],
        priority: 'high',
        assignee: ['@me', '@you'],
        description: 'Why\n\n- [ ] #1 Works',
      },
      {
        id: 'task-10.1',
        name: '1.10',
        status: 'completed',
        parent: 'task-10',
        depends_on: ['TASK-002'],
        file_scope: ['src/a.ts'],
      },
      { id: 'draft-1', name: 'Idea', status: 'deferred', depends_on: ['task-10'], category: 'v2' },
    ]);
    expect(notes).toEqual([expect.stringContaining('1 in archive/')]);
  });

  it('reports commands, outside paths, circular parents and broken files, and imports none of them', () => {
    const { phases, notes } = readPlanner(
      folderWith({
        'backlog.config.yml': 'backlog_directory: work',
        'work/tasks/1.md': file('id: a-1\ntitle: A\nonStatusChange: make\nparent_task_id: a-2'),
        'work/tasks/2.md': file('id: a-2\ntitle: B\nparent_task_id: a-1\nmodified_files: [../x, /y, C:\\z]'),
        'work/tasks/3.md': file('id: a-3\nlabels: ]'),
        'work/tasks/4.md': '---js\n{ id: 4 }\n---\n',
      }),
    );
    expect(phases).toEqual([
      { id: 'a-1', name: 'A', parent: 'a-2' },
      { id: 'a-2', name: 'B', depends_on: ['a-1'] },
    ]);
    expect(notes.map((note) => note.split(': ')[1])).toEqual([
      expect.stringMatching(/3\.md line 3, column 9/),
      expect.stringMatching(/4\.md/),
      'onStatusChange.',
      'a-1 of a-2.',
      '../x of a-2; /y of a-2; C:/z of a-2.',
    ]);
  });

  it('reads a single task file as that task, not as its checklist', () => {
    const dir = folderWith({ 'task-1 - A.md': file('id: task-1\ntitle: A\nstatus: Done', '- [ ] #1 Works') });
    expect(readPlanner(join(dir, 'task-1 - A.md')).phases).toEqual([
      { id: 'task-1', name: 'A', status: 'completed', description: '- [ ] #1 Works' },
    ]);
  });
});

describe("gray-matter's traps in a Backlog.md task", () => {
  const TASK = 'id: a-2\ntitle: B';
  const beside = (text) => readPlanner(folderWith({ 'tasks/1.md': file('id: a-1\ntitle: A'), 'tasks/2.md': text }));

  it.each(['js', 'javascript', ' JS'])('---%s is never run', (language) => {
    const { notes } = beside(`---${language}\n{id: (globalThis.evaluated = 'a-2')}\n---\n`);
    expect(globalThis.evaluated).toBeUndefined();
    expect(notes).toEqual([expect.stringMatching(/without front matter.*2\.md/)]);
  });

  it.each([
    ['below a title, after a blank line', `# B\n---\n\n${TASK}\n---\n`],
    ['below a title, with a capitalised key', `# B\n\n---\n${TASK}\nOwner: me\n---\n`],
    ['that opens with a blank line and a capitalised key', `---\n\nOwner: me\n${TASK}\n---\n`],
  ])('a block %s is read', (_where, text) => {
    expect(beside(text).phases.map(({ id }) => id)).toEqual(['a-1', 'a-2']);
  });

  it("broken YAML is reported each time, at the file's line", () => {
    const notes = [1, 2].flatMap(() => beside(`\n\n${file('id: a-2\nlabels: ]')}`).notes);
    expect(notes).toEqual([expect.stringContaining('2.md line 5, column 9'), notes[0]]);
  });

  it('an unclosed block does not swallow the body', () => {
    expect(beside(`---\n${TASK}\n# Body\n`).notes).toEqual([expect.stringMatching(/without front matter.*2\.md/)]);
  });

  it.each([
    ['a key that begins with dashes', file(`---x:\n${TASK}`, 'Body')],
    ['a blank first line', `\n${file(TASK, 'Body')}`],
    ['fences with spaces and a comment', `--- # mine\n${TASK}\n---  \nBody`],
    ['a longer closing fence', `---yaml\n${TASK}\n-----\nBody`],
    ["YAML's end marker", `---\n${TASK}\n...\nBody`],
    ['JSON', '---json\n{"id": "a-2", "title": "B"}\n---\nBody'],
  ])('it is read with %s', (_, text) => {
    expect(beside(text).phases[1]).toEqual({ id: 'a-2', name: 'B', description: 'Body' });
  });

  it('keeps a title above the block, and a rule below it', () => {
    expect(beside(`# B\n${file(TASK, 'One\n\n---\nTwo')}`).phases[1].description).toBe('# B\nOne\n\n---\nTwo');
  });
});
