// @module-tag slow
import { expect, test } from 'vitest';
import { Repo, tempFolder } from '../../support/repo.js';

function withSession(items, setting) {
  const repo = Repo.create(setting);
  repo.write('items.json', JSON.stringify(items.map((title) => (typeof title === 'string' ? { title } : title))));
  const obo = (line, options) => repo.cli(['obo', ...line.split(' ')], options);
  expect(obo('create -s review --title Findings -i items.json').status).toBe(0);
  const states = () => obo('list --json').json.items.map((item) => `${item.status} ${item.approval_status}`);
  return { repo, obo, states };
}

test('the commands work through a session and its child without naming either', () => {
  const { repo, obo, states } = withSession([{ title: 'Red \x1b[31malert', verify: 'make' }, 'Two']);
  expect(obo('next').stdout).toMatch(/#1 Red alert[\s\S]*verify \(no effect\): make/);
  expect(obo('update 2 urgency 5').stdout).toContain('score 12');
  obo('in-progress 1');
  obo('block 2 No key yet');
  expect(obo('show 2').stdout).toContain('blocker: No key yet');
  obo('create-child --title Closer -i - --parent-item-id 1 --child-session inner', { input: '[{"title": "Why?"}]' });
  expect(obo('sessions --status paused').stdout).toMatch(/review.json +paused +2 +Findings/);
  expect(obo('complete 1 Because').stdout).toContain('completes the session');
  expect(obo('complete-child Settled').stdout).toContain('review.json is active');
  obo('approve 1 approved --mode delayed --note Soon');
  expect(states()).toEqual(['blocked unreviewed', 'deferred approved']);
  expect(obo('complete-session').status).toBe(1);
  obo('skip 1');
  obo('skip 2 Not ours');
  expect(obo('complete-session -s review.json').status).toBe(0);
  expect(obo('status').stderr).toContain('Name one with --session');
  expect(obo(`-b ${repo.root} -s review merge -i ${repo.path('items.json')}`, { cwd: tempFolder() }).status).toBe(0);
  expect(obo('status').stdout).toContain('2 of 4 done (50%)');
});

test('a malformed items file is named, and the plan stays as it was', () => {
  const { repo, obo } = withSession(['One']);
  const before = repo.read('PLAN.md');
  for (const [text, message] of [
    ['[{"title": "A"}\n {"title": "B"}]', /items.json.* 2.*"," is missing/],
    ['{"title": "A"}', /no list of items/],
    ['[7]', /items\.0/],
    ['[{"effort": 0}]', /effort must be/],
  ]) {
    repo.write('items.json', text);
    expect(obo('merge -i items.json')).toMatchObject({ status: 1, stderr: expect.stringMatching(message) });
  }
  expect(obo('merge').status).toBe(2);
  expect(repo.read('PLAN.md')).toBe(before);
});

test('review records each answer, goes back, and takes up where it was left', () => {
  const { repo, obo, states } = withSession(['A', 'B', 'C', 'D', 'E', 'F'], { rules: { require_approval: true } });
  const input = 'd\r\nback\napprove After all\n\nl\ndeny Too risky\ns\nb No key\nq\n';
  expect(obo('review', { input }).stdout).toContain('Decided: 5. Waiting for a decision: 1.');
  expect(states()).toEqual([
    'pending approved',
    'deferred approved',
    'skipped denied',
    'skipped unreviewed',
    'blocked unreviewed',
    'pending unreviewed',
  ]);
  expect(repo.read('AGENTS.md')).toMatch(/denied.*review\.3.*Tester.* via cli.*Too risky/);
  expect(repo.cli(['status', '--json']).json.available).toEqual(['review.1', 'review.2']);
  expect(obo('review --json', { input: 'a\n' }).json).toMatchObject({ decisions: { 'review.6': 'approved' } });
});

test("review stops at a line that is no answer, and an agent's answers leave the items to the person", () => {
  const { obo, states } = withSession(['A', 'B', 'C'], { rules: { require_approval: true } });
  const { status, stderr } = obo('review', { input: 'a\nyes\na\n', env: { CLAUDECODE: '1' } });
  expect({ status, stderr }).toEqual({ status: 1, stderr: expect.stringContaining('"yes" is not an answer') });
  expect(states()).toEqual(['pending approved', 'pending unreviewed', 'pending unreviewed']);
  expect(obo('review --json', { input: '' }).json.waiting).toHaveLength(3);
});
