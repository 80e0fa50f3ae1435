import { parser } from '@lezer/markdown';
import { expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';
import { gitRevert } from '../history/story.js';

const slow = { tags: 'slow' };
const SPEC = `# Shop

## Login
By mail.

## Orders
### Placing
One click.
### Refunds
In 14 days.

## Search
Fast.
`;

async function shop(phases) {
  const repo = Repo.create({ phases, files: { 'SPEC.md': SPEC } });
  const report = () => repo.cli(['report', '--json']).json;
  const states = () =>
    report()
      .requirements.map(({ state }) => state)
      .join(' ');
  return { repo, agent: await repo.agent(), report, states };
}

test('a requirement goes from planned to done, and is stale once its text changes', async () => {
  const { repo, agent, report } = await shop([
    { id: 'a', covers: 'Orders' },
    { id: 'b', covers: ['login', 'Serch'] },
  ]);
  expect((await agent.work('a', { 'a.txt': '' })).covers).toEqual([
    { name: 'Orders', text: '### Placing\nOne click.\n### Refunds\nIn 14 days.' },
  ]);
  await agent.call('complete_phase', { phase_id: 'a', summary: 'Done' });
  expect((await agent.call('get_project_state')).stale_requirements).toBeUndefined();

  repo.edit('SPEC.md', '14 days', '30 days');

  expect(report().requirements.map(({ name, state }) => `${name} ${state}`)).toEqual([
    'Login planned',
    'Orders stale',
    'Placing done',
    'Refunds stale',
    'Search uncovered',
  ]);
  expect(await agent.call('get_project_state')).toMatchObject({
    stale_requirements: ['Orders', 'Refunds'],
    warnings: [expect.stringMatching(/"b" covers "Serch".*"Search"/)],
  });
});

test('a section that changes during the work is news, and a later landing makes a stale one done', slow, async () => {
  const { repo, agent, states } = await shop([
    { id: 'a', covers: ['Placing', 'Refunds'] },
    { id: 'b', covers: ['Refunds'] },
  ]);
  await agent.work('a');
  repo.edit('SPEC.md', 'One click', 'Two clicks');
  expect((await agent.call('commit_phase', { phase_id: 'a', commit_message: 'Work' })).covers[0].text).toBe(
    'Two clicks.',
  );
  await agent.call('complete_phase', { phase_id: 'a', summary: 'Done' });
  expect(states()).toBe('uncovered planned done planned uncovered');

  repo.edit('SPEC.md', '14 days', '30 days');
  expect(states()).toBe('uncovered stale done stale uncovered');
  expect(repo.cli(['status']).stdout).toMatch(/stale\n +Orders\n +Refunds\n/);
  await agent.land('b');
  expect(states()).toBe('uncovered done done done uncovered');
});

test('the report follows a rewind, also to an earlier landing of the same phase', slow, async () => {
  const { repo, agent, report, states } = await shop([{ id: 'a', covers: ['Login'] }]);
  await agent.call('checkpoint', { label: 'before' });
  await agent.land('a');
  const { previous_head } = await agent.call('rewind', { to: 'before' });
  expect(report()).toMatchObject({ landed: [], undone: [{ phase_id: 'a' }], remaining: [{ phase_id: 'a' }] });
  expect(states()).toMatch(/^planned/);

  repo.edit('SPEC.md', 'By mail', 'By key');
  await agent.land('a');
  expect(states()).toMatch(/^done/);
  await agent.call('rewind', { to: previous_head });

  expect(report()).toMatchObject({ landed: [{ attempt: 1 }], undone: [], totals: { attempts: 2 } });
  expect(states()).toMatch(/^stale/);
});

test("the page tells the whole story in a fresh clone, and people's words stay text", slow, async () => {
  const odd = '<b>x</b> [y](z) *a* _b_ `c` | &amp; snake_case\n# Title\n- item';
  const { repo, agent } = await shop([
    { id: 'a', name: odd, description: 'So that people can sign in.', covers: ['Login'], require_approval: true },
    'b',
  ]);
  repo.cli(['approve', 'a', '--note', odd]);
  await agent.call('ask_person', { phase_id: 'b', question: `Which port? ${odd}` });
  await agent.work('a', { 'a.txt': '' });
  await agent.call('fail_phase', { phase_id: 'a', error_log: `No mail ${odd}`, usage: { cost_usd: 0.5, seconds: 60 } });
  await agent.work('a', { 'a.txt': '' });
  const usage = { cost_usd: 1.25, seconds: 120 };
  await agent.call('complete_phase', { phase_id: 'a', summary: `Sent it ${odd}`, problems: `No retry ${odd}`, usage });

  const { stdout } = repo.clone().cli(['report']);

  expect(stdout).toMatch(/^# Report\n\n1 phase landed, 1 left, 1 open question\. Requirements: 1 done, 4 uncovered\./);
  for (const words of [
    '| Login | done | a |',
    'Why: So that people',
    'Done: Sent it',
    'Approved by Tester via cli',
    'snake_case',
  ])
    expect(stdout).toContain(words);
  expect(stdout).toMatch(/Open questions\n\n.*Which port.*\n\n## Open problems\n\n.*No retry/);
  expect(stdout).toMatch(/Failures\n\n.*attempt 1.*No mail[\s\S]*2 attempts.*1 failed\n.*3 min, \$1\.75\n$/);
  const kinds = new Set();
  parser.parse(stdout).iterate({ enter: ({ name }) => void kinds.add(name) });
  expect([...kinds].filter((kind) => /HTML|Link|Emphasis|Entity/.test(kind))).toEqual([]);
  expect(stdout.match(/^# /gm)).toHaveLength(1);
});

test(
  'records follow a phase through a rename and an archiving, and an id used again starts with none',
  slow,
  async () => {
    const { repo, agent, report, states } = await shop([
      { id: 'a', covers: ['Login'] },
      { id: 'b', depends_on: ['a'] },
    ]);
    for (const phase_id of ['a', 'b']) await agent.call('ask_person', { phase_id, question: `About ${phase_id}?` });
    await agent.land('a');
    for (const [phase_id, to] of Object.entries({ a: 'login', b: 'a' }))
      await agent.call('revise_plan', { action: 'rename', phase_id, to });

    expect(report()).toMatchObject({
      landed: [{ phase_id: 'login', summary: 'Did a' }],
      questions: [
        { phase_id: 'login', question: 'About a?' },
        { phase_id: 'a', question: 'About b?' },
      ],
    });
    expect((await agent.work('a')).dependencies).toMatchObject([{ phase_id: 'login', summary: 'Did a' }]);
    await agent.call('complete_phase', { phase_id: 'a', summary: 'Did b' });
    expect(repo.cli(['archive']).status).toBe(0);
    await agent.call('add_phases', { phases: [{ id: 'login', name: 'Again', covers: ['Search'] }] });

    expect(states()).toBe('done uncovered uncovered uncovered planned');
    expect(report()).toMatchObject({
      landed: ['login', 'a'].map((phase_id) => ({ phase_id, archived: true })),
      remaining: [{ phase_id: 'login', name: 'Again' }],
      questions: [],
      undone: [],
    });
    repo.edit('SPEC.md', 'By mail', 'By key');
    expect((await agent.call('get_project_state')).stale_requirements).toEqual(['Login']);
  },
);

test.for(['revert_phase', 'git revert'])('work that %s took back is undone until it lands again', slow, async (way) => {
  const { repo, agent, report, states } = await shop([{ id: 'a', covers: ['Login'] }, 'b']);
  const { merge_commit } = await agent.land('a');
  if (way === 'revert_phase') await agent.call('revert_phase', { phase_id: 'a' });
  else repo.git('revert', '--no-edit', '-m', '1', merge_commit);
  await agent.land('b');

  expect(report()).toMatchObject({ landed: [{ phase_id: 'b' }], undone: [{ phase_id: 'a', how: 'reverted' }] });
  expect(states()).toMatch(/^planned/);
  await agent.land('a');
  expect(report()).toMatchObject({ landed: [{}, {}], undone: [] });
  expect(states()).toMatch(/^done/);
});

test('what run had repaired is no open problem', slow, async () => {
  const { repo, agent, report } = await shop(['a', { id: 'b', depends_on: ['a'] }]);
  await agent.work('a', { 'a.txt': '' });
  const problems = 'Repaired in place after: VERIFY_FAILED, review.';
  await agent.call('complete_phase', { phase_id: 'a', summary: 'Done', problems });

  expect(report()).toMatchObject({ problems: [], landed: [{ repaired: ['VERIFY_FAILED', 'review'] }] });
  expect(repo.cli(['report']).stdout).toContain('  - Repaired on the way: VERIFY_FAILED, review\n');
  expect((await agent.work('b')).dependencies[0].problems).toBeUndefined();
});

test('an archived phase keeps its last landing when its id is used again', slow, async () => {
  const { repo, agent, report } = await shop(['a']);
  await agent.land('a');
  await agent.call('revert_phase', { phase_id: 'a' });
  await agent.land('a');
  repo.cli(['archive']);
  await agent.call('add_phases', { phases: [{ id: 'a', name: 'Another' }] });
  await agent.land('a', { 'other.txt': '' });

  expect(report().landed.map(({ attempt }) => attempt)).toEqual([2, 1]);
});

test('a renamed heading is still stale once its text changes', slow, async () => {
  const { repo, agent, states } = await shop([{ id: 'a', covers: ['Login'] }]);
  await agent.land('a');
  for (const file of ['SPEC.md', 'PLAN.md']) repo.edit(file, 'Login', 'Signing in');
  expect(states()).toMatch(/^done /);

  repo.edit('SPEC.md', 'By mail', 'By passkey');

  expect(states()).toMatch(/^stale /);
  expect((await agent.call('get_project_state')).stale_requirements).toEqual(['Signing in']);
});

test('an archived phase is undone by a git revert, and in force again when that is reverted', slow, async () => {
  const { repo, agent, report, states } = await shop([{ id: 'a', covers: ['Login'] }, 'b']);
  const { merge_commit } = await agent.land('a');
  repo.cli(['archive']);

  gitRevert(repo, '-m', '1', merge_commit);
  expect(report()).toMatchObject({ landed: [], undone: [{ phase_id: 'a', archived: true, how: 'reverted' }] });
  expect(states()).toMatch(/^uncovered /);

  repo.commitAll('Keep the log');
  gitRevert(repo, 'HEAD~1');
  expect(report()).toMatchObject({ landed: [{ phase_id: 'a' }], undone: [] });
  expect(states()).toMatch(/^done /);
});
