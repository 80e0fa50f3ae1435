import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readPlanner } from '../../../../src/features/imports/read-plan.js';
import { wavesOf } from '../../../../src/model/dependencies.js';
import { folderWith, planOf } from '../../../support/sample-plan.js';

const read = (json, options?) => readPlanner(join(folderWith({ 'tasks.json': json }), 'tasks.json'), options);
const task = (id, dependencies = [], more = {}) => ({ id, title: `Task ${id}`, dependencies, ...more });
const links = ({ phases }) => Object.fromEntries(phases.map(({ id, depends_on = [] }) => [id, depends_on.join(' ')]));

describe('importing from Task Master', () => {
  it('keeps ids, text, statuses and priorities, and makes each subtask a phase', () => {
    const texts = { description: 'Why', details: 'How', testStrategy: 'npm test', priority: 'high' };
    const subtasks = [task(1, [], { status: 'in-progress' }), task(2, [1], { status: 'pending', details: null })];
    const tasks = [task(1, [], { status: 'done' }), task('3', ['1'], { ...texts, subtasks })];
    expect(read({ tasks })).toStrictEqual({
      format: 'task-master',
      source: 'master',
      notes: [],
      phases: [
        { id: '1', name: 'Task 1', status: 'completed' },
        {
          id: '3',
          name: 'Task 3',
          depends_on: ['1', '3.1', '3.2'],
          priority: 'high',
          description: 'Why\n\nHow\n\nTest strategy: npm test',
        },
        { id: '3.1', name: 'Task 1', status: 'in_progress', parent: '3', depends_on: ['1'], priority: 'high' },
        { id: '3.2', name: 'Task 2', parent: '3', depends_on: ['1', '3.1'], priority: 'high' },
      ],
    });
  });

  it('reads a bare id in a subtask as a sibling, else a task, else a subtask with that name', () => {
    const subtasks = [task('2.2', [1]), task(3, [2, 'form'])];
    const tasks = [task(1, [], { subtasks: [task('form')] }), task(2, [], { subtasks })];
    expect(links(read({ tasks }))).toMatchObject({ '2.2': '1', '2.3': '2.2 1.form' });
  });

  it('reads the current tag from any of its folders, and names the others', () => {
    const dir = folderWith({
      '.taskmaster/tasks/tasks.json': { master: { tasks: [task(1)] }, auth: { tasks: [task(7)], metadata: {} } },
      '.taskmaster/state.json': { currentTag: 'auth' },
    });
    for (const path of ['', '.taskmaster', '.taskmaster/tasks']) {
      const { source, notes } = readPlanner(join(dir, path));
      expect(source).toEqual('auth');
      expect(notes).toEqual([expect.stringContaining('--tag: master (1)')]);
    }
    expect(readPlanner(dir, { tag: 'master', parallel: true }).phases).toEqual([
      { id: '1', name: 'Task 1', parallel: true },
    ]);
    expect(() => readPlanner(dir, { tag: 'mastr' })).toThrow('Did you mean "master"?');
  });

  it('repairs what would make the plan invalid, and says so', () => {
    const odd = { status: 'someday', priority: 'P7', verify: 'make', require_review: false, kind: 'session' };
    const result = read({
      tasks: [task(1, [2, 9]), task(2, [1]), task(2, [], odd), { id: 4, status: 'review' }, null],
    });
    expect(result.phases).toEqual([
      { id: '1', name: 'Task 1' },
      { id: '2', name: 'Task 2', depends_on: ['1'] },
      { id: '2_2', name: 'Task 2' },
      { id: '4', name: '4', status: 'in_progress' },
    ]);
    expect(result.notes.toSorted()).toEqual([
      'Dependencies on unknown tasks were dropped: 1 on 9.',
      'Dependencies that made a cycle were dropped: 1 on 2.',
      'Duplicate ids were renamed: 2 to 2_2.',
      'Entries that are not tasks were left out: null.',
      'Fields not carried over: verify; require_review; kind.',
      'Statuses that phaseline does not have became in_progress: 4 ("review").',
      'Statuses that phaseline does not have became pending: 2 ("someday").',
      'Tasks without a title are named by their id: 4.',
      'Unknown priorities were dropped: 2_2 ("P7").',
    ]);
  });

  it('gives up an inherited dependency before a stated one', () => {
    const tasks = [task(1, ['2.1'], { subtasks: [task(1)] }), task(2, [], { subtasks: [task(1, ['1.1'])] })];
    expect(links(read({ tasks }))).toEqual({ 1: '2.1 1.1', '1.1': '', 2: '2.1', '2.1': '1.1' });
  });

  it('always gives a plan that can be worked, with each parent after its subtasks', () => {
    const id = fc.integer({ min: 1, max: 4 });
    const dependencies = fc.array(fc.oneof(id, fc.constantFrom('1.1', '2.1', '2.2', '3.4')), { maxLength: 3 });
    const fields = { id, title: fc.string(), dependencies };
    const tasks = fc.array(fc.record({ ...fields, subtasks: fc.array(fc.record(fields)) }), { minLength: 1 });
    const property = fc.property(tasks, (list) => {
      const plan = planOf(read({ tasks: list }).phases);
      const wave = new Map(wavesOf(plan).flatMap((ids, index) => ids.map((one) => [one, index])));
      expect(plan.byId.size).toBe(list.flatMap((one) => [one, ...one.subtasks]).length);
      expect(plan.phases.filter((one) => !one.depends_on.every((on) => wave.get(on) < wave.get(one.id)))).toEqual([]);
      expect(plan.phases.filter((one) => one.parent && !(wave.get(one.parent) > wave.get(one.id)))).toEqual([]);
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  });

  it.each([
    [{ version: '2.0.0', tasks: [{ label: 'build', command: 'make' }] }, 'is not a Task Master file'],
    [{ master: { tasks: [] } }, 'No tasks were found'],
    ['{"tasks": [\n{"id" 1}]}', 'line 2, column 7'],
  ])('refuses %j', (json, message) => {
    expect(() => read(json)).toThrow(message);
  });
});
