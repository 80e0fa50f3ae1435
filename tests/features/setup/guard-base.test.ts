import { expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';

test.each([
  ['below a title', '# Spec\n\n---\nbase_branch: trunk\n---\n'],
  ['closed by dots', '---\nbase_branch: trunk\n...\n'],
  ['with conflict markers', '---\nbase_branch: trunk\n<<<<<<< ours\nname: A\n=======\nname: B\n>>>>>>> theirs\n---\n'],
])('the guard finds the base in front matter %s', (_, spec) => {
  const repo = Repo.create({ phases: ['a'] });
  repo.git('switch', '-qc', 'trunk');
  repo.write('SPEC.md', spec);
  const event = { cwd: repo.root, tool_name: 'Bash', tool_input: { command: 'git commit -m Work' } };

  expect(repo.cli(['guard'], { input: JSON.stringify(event) })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('the base branch, trunk'),
  });
});
