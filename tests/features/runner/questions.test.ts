// @module-tag slow
import { expect, test } from 'vitest';
import { Repo } from '../../support/repo.js';
import { entriesOf, parallel, scripted, statuses } from './scripted.js';

test.each([
  ['a verdict', `console.log('VERDICT: question - Which port?')`],
  ['the command', `cli('ask', id, 'Which port?')`],
])('a question by %s is parked, notified and answered, while other phases land', (_way, asking) => {
  const repo = Repo.create({ phases: ['a', 'b'], rules: { notify: 'cat >> ../events' } });
  const agent = scripted(`work(); if (id === 'a' && !input.includes('Tester answered: 8080')) ${asking};`);

  expect(repo.cli(agent.args('--json')).json).toMatchObject({ completed: ['b'], blocked: ['a'] });
  expect(repo.read('../events').match(/"event":"question".*Which port/g)).toHaveLength(1);
  expect(repo.cli(['status', '--json']).json.questions).toMatchObject([{ phase_id: 'a', question: 'Which port?' }]);
  expect(repo.cli(['answer', 'a', '8080', '--json']).json.status).toBe('pending');

  expect(repo.cli(agent.args('--json')).json).toMatchObject({ ok: true, completed: ['a'] });
  expect(agent.calls().at(-1).input).toMatch(/## The answer to your question[\s\S]*Changed files: a\.txt/);
  expect(repo.read('PLAN.md')).not.toContain('blocker');
});

test('a phase with an open question is left alone, and a question of run lapses when its phase is set going', () => {
  const repo = Repo.create({ phases: [parallel('a'), parallel('b')] });
  const agent = scripted(`input.includes('No answer was given') ? work() : console.log('VERDICT: question - Sure?')`);
  repo.cli(['ask', 'a', 'Wanted at all?']);

  expect(repo.cli(agent.args()).stdout).toMatch(/Waiting for you\n +a .*Wanted at all\?\n.*phaseline answer a/);
  repo.edit('PLAN.md', 'status: blocked', 'status: pending');
  repo.cli(agent.args());

  expect(statuses(repo)).toEqual({ a: 'pending', b: 'completed' });
  expect(repo.cli(['status', '--json']).json.questions).toMatchObject([{ phase_id: 'a' }]);
});

test('an answer that comes while the agent works goes to it before its work lands', () => {
  const repo = Repo.create({ phases: ['a'] });
  const agent = scripted(`
    work();
    if (!input.includes('answered: 8080')) {
      cli('ask', id, 'Which port?');
      for (const name of Object.keys(process.env)) if (name.startsWith('PHASELINE_')) delete process.env[name];
      cli('answer', id, '8080');
    }`);
  expect(repo.cli(agent.args('--json')).json.completed).toEqual(['a']);
  expect(agent.calls()).toHaveLength(2);
});

test('the prompt has the covered sections and the dependencies, and a changed brief costs no repair', () => {
  const repo = Repo.create({
    phases: ['db', { id: 'a', depends_on: ['db'], covers: ['Login'] }],
    body: '## a\n\nServe on port 80.\n',
    files: { 'SPEC.md': '# Shop\n## Login\nBy mail.\n' },
  });
  const agent = scripted(`
    work();
    const plan = process.env.PHASELINE_ROOT + '/PLAN.md';
    if (id === 'a') fs.writeFileSync(plan, fs.readFileSync(plan, 'utf8').replace('port 80', 'port 443'));
    console.log('VERDICT: done - Made ' + id);`);

  expect(repo.cli(agent.args('--json')).json).toMatchObject({ completed: ['db', 'a'], failed: [] });

  const [, first, second] = agent.calls().map(({ input }) => input);
  expect(first).toMatch(
    /port 80[\s\S]*### Login\n\nBy mail\.[\s\S]*db: Phase db \(completed\)\nMade db\nFiles: db\.txt/,
  );
  expect(second).toMatch(/## The brief has changed[\s\S]*port 443/);
  expect(entriesOf(repo).at(-1)).toEqual(expect.not.objectContaining({ marks: expect.anything() }));
});

test('one answer sets going every part of a phase that was blocked and then split', () => {
  const repo = Repo.create({ phases: ['a'] });
  repo.cli(scripted(`console.log('VERDICT: question - Which port?')`).args());
  expect(repo.cli(['split', 'a', 'a', 'b'])).toMatchObject({ status: 0 });
  expect(statuses(repo)).toEqual({ a: 'blocked', b: 'blocked' });

  repo.cli(['answer', 'b', '80']);

  expect(statuses(repo)).toEqual({ a: 'pending', b: 'pending' });
});
