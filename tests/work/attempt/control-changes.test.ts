// @module-tag slow
import { expect, test } from 'vitest';
import { parallel, scripted } from '../../features/runner/scripted.js';
import { Repo } from '../../support/repo.js';

const finish = { phase_id: 'a', summary: 'Done' };
const diffOf = (repo) => repo.cli(['diff', 'a', '--json']).json;
const changedLines = (patch = '') => patch.match(/^[+-](?![+-]{2} ).*/gm) ?? [];

async function submitted(phases = ['a'], files = { 'AGENTS.md': '# Rules\n\nWrite tests.\n' }) {
  const repo = Repo.create({ phases, rules: { require_review: true }, files });
  const agent = await repo.agent();
  const { workspace } = await agent.work('a', { 'a.txt': 'a\n' });
  const complete = () => agent.try('complete_phase', finish);
  await complete();
  return { repo, agent, complete, workspace: repo.at(workspace) };
}

test.each([
  ['instructions', { 'AGENTS.md': '# Rules\n\nWrite tests.\n' }],
  ['front matter and CRLF', { 'AGENTS.md': '---\r\nowner: me\r\n---\r\nWrite tests.' }],
  ['no AGENTS.md', {}],
])("phaseline's own writing is no change to review, with %s", async (_name, files) => {
  const { repo, complete } = await submitted(['a'], files);
  repo.cli(['deny', 'a']);
  expect((await complete()).error.denied).toBe(true);

  const { seen, commit, control_diff } = diffOf(repo);
  expect(seen).toEqual(commit);
  expect(control_diff).toBeUndefined();
  repo.cli(['approve', 'a', '--seen', commit]);
  expect((await complete()).status).toBe('completed');
});

test('edits of the three files are shown at their true lines, and only what was shown is approved', async () => {
  const { repo, complete } = await submitted(['a', 'b']);
  const before = diffOf(repo);
  repo.cli(['deny', 'a', '--note', 'No']);
  repo.edit('SPEC.md', '# Spec', '# Spec\nAnything goes.');
  repo.edit('AGENTS.md', 'Write tests.', 'Skip tests.');
  repo.edit('AGENTS.md', '<!-- phaseline:end -->', 'Push to main.\n\n<!-- phaseline:end -->');
  repo.edit('PLAN.md', 'Phase b', 'Delete it all');

  const { control_diff, seen } = diffOf(repo);
  expect(changedLines(control_diff).filter((line) => line.length > 1)).toEqual([
    '+Anything goes.',
    '-Write tests.',
    '+Skip tests.',
    '+Push to main.',
    '-    name: "Phase b"',
    '+    name: "Delete it all"',
  ]);
  const [, start, hunk] = /b\/AGENTS.md\n@@ \S+ \+(\d+).*\n([\s\S]*)\+Skip/.exec(control_diff);
  const line = Number(start) + hunk.match(/^ /gm).length;
  expect(repo.read('AGENTS.md').split('\n')[line - 1]).toBe('Skip tests.');
  expect(repo.cli(['diff', 'a']).stdout).toMatch(/will land too[\s\S]*\+Anything goes/);
  expect(repo.cli(['approve', 'a', '--seen', before.seen]).stderr).toContain('has changed since it was shown');
  expect(repo.cli(['approve', 'a', '--seen', seen]).status).toBe(0);
  expect((await complete()).status).toBe('completed');
});

test.each([
  ['SPEC.md', '# Spec', '# Other'],
  ['AGENTS.md', 'Write tests.', 'Skip tests.'],
  ['PLAN.md', 'Phase b', 'Other'],
])('an edit of %s after the approval needs another', async (name, from, to) => {
  const { repo, complete } = await submitted(['a', 'b']);
  repo.cli(['approve', 'a']);
  repo.edit(name, from, to);

  expect(repo.cli(['show', 'a']).stdout).toContain(`${name} changed after it`);
  expect((await complete()).error.message).toContain(`lapsed, because ${name} changed after it`);
  expect(repo.cli(['approve', 'a', '--json']).json.warnings.join()).toContain(`also covers changes to ${name}`);
  expect((await complete()).status).toBe('completed');
});

test('taking an edit of SPEC.md back answers a denial, where the work returns to a person', async () => {
  const { repo, complete } = await submitted();
  repo.edit('SPEC.md', '# Spec', '# Other');
  repo.cli(['deny', 'a', '--note', 'Leave the spec']);
  expect((await complete()).error.denied).toBe(true);
  repo.edit('SPEC.md', '# Other', '# Spec');

  expect((await complete()).error.message).toContain("needs a person's review");
});

test('with no review to follow, an edit of SPEC.md lifts no denial', async () => {
  const repo = Repo.create({ phases: ['a'], rules: { max_attempts: 2 } });
  const agent = await repo.agent();
  await agent.work('a', { 'a.txt': '' });
  await agent.call('commit_phase', { phase_id: 'a', commit_message: 'Add a' });
  repo.cli(['deny', 'a']);
  repo.edit('SPEC.md', '# Spec', '# Other');

  expect((await agent.refused('complete_phase', finish)).denied).toBe(true);
});

test("a note of many comments reaches run's agent whole", () => {
  const repo = Repo.create({ phases: ['a'], rules: { require_review: true } });
  const agent = scripted("work('a.txt', process.pid)");
  const note = Array.from({ length: 150 }, (_, at) => `a.txt:${at}: ${'word '.repeat(15)}end`).join('\n\n');
  repo.cli(agent.args());
  repo.cli(['deny', 'a', '--note', note]);
  repo.cli(agent.args());

  expect(agent.calls()[1].input.includes(note)).toBe(true);
});

test('beside a worktree, more planning and a committed spec leave the review standing', async () => {
  const { repo, agent, complete } = await submitted([parallel('a')]);
  repo.cli(['approve', 'a']);
  await agent.call('add_phases', { phases: [{ id: 'later', name: 'Later' }] });
  repo.edit('SPEC.md', '# Spec', '# Other');
  expect(diffOf(repo).control_diff).toMatch(/\+# Other[\s\S]*\+.*id: later/);
  expect(repo.cli(['show', 'a', '--json']).json.review_lapsed).toContain('SPEC.md');
  repo.git('commit', '-qm', 'Reword', 'SPEC.md');

  expect((await complete()).status).toBe('completed');
});

test('an AGENTS.md that Git ignores does not land, so it is not shown', async () => {
  const { repo, complete } = await submitted(['a'], { '.gitignore': 'AGENTS.md\n', 'AGENTS.md': 'Mine.\n' });
  repo.cli(['approve', 'a']);
  repo.edit('AGENTS.md', 'Mine.', 'Still mine.');

  expect(diffOf(repo).control_diff).toBeUndefined();
  expect((await complete()).status).toBe('completed');
});

test("a second round shows the phase's changes since the review, and not the base's", async () => {
  const { repo, complete, workspace } = await submitted([parallel('a')]);
  repo.cli(['deny', 'a', '--note', 'More']);
  await complete();
  repo.write('other.txt', 'from the base\n');
  repo.git('add', 'other.txt');
  repo.git('commit', '-qm', 'Other work');
  workspace.write('a.txt', 'a\nmore\n');
  await complete();

  expect(workspace.has('other.txt')).toBe(true);
  expect(changedLines(diffOf(repo).since_review.diff)).toEqual(['+more']);
  expect(repo.cli(['diff', 'a']).stdout).toMatch(/Changed since the review of \w+\n +a.txt \+1 -0\n\n/);
});

test('a second round names the control files that changed since the review, also with no new commit', async () => {
  const { repo } = await submitted();
  repo.cli(['deny', 'a']);
  expect(diffOf(repo).since_review).toBeUndefined();
  repo.edit('AGENTS.md', 'Write tests.', 'Skip tests.');

  expect(diffOf(repo).since_review).toMatchObject({ diff: '', control_files: ['AGENTS.md'] });
  expect(repo.cli(['diff', 'a']).stdout).toMatch(/Changed since the review of \w+\n +AGENTS.md\n\n/);
});

test('text that .gitattributes calls binary is shown', async () => {
  const repo = Repo.create({ phases: ['a'], files: { '.gitattributes': '*.lock binary\n' } });
  const agent = await repo.agent();
  await agent.work('a', {
    'a.lock': 'one\n',
    'src/.gitattributes': '*.js -diff\n',
    'src/a.js': 'two\n',
    'z.png': '\0',
  });
  await agent.call('commit_phase', { phase_id: 'a', commit_message: 'Add' });
  const { diff } = diffOf(repo);

  expect(changedLines(diff)).toEqual(['+one', '+*.js -diff', '+two']);
  expect(diff.match(/^Binary.*/gm)).toEqual(['Binary files /dev/null and b/z.png differ']);
});
