import { spawnSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { CLI, Repo } from '../../support/repo.js';

const PROSE = [
  '# Shop  ',
  '## Phase 1: Schema ✅ (2026-01-02)',
  '- [x] Tables',
  '## Phase 2 — Billing',
  'Charge cards.\t',
  '- [ ] Refunds',
  '## Risks',
  'None',
].join('\r\n');
const prose = (text = PROSE) => Repo.create({ files: { 'PLAN.md': text } });

describe('a PLAN.md of prose', () => {
  test('is converted in place, and each heading stays the brief that the agent gets', async () => {
    const repo = prose();
    expect(repo.cli(['init', '--convert']).stdout).toContain('phase-2-billing');
    const converted = repo.read('PLAN.md');
    expect(converted.endsWith(`---\r\n${PROSE}`)).toBe(true);
    expect(converted).not.toContain('description');
    expect(repo.cli(['import', 'PLAN.md', '--json']).json).toMatchObject({ added: [], present: 2 });
    expect(repo.read('PLAN.md')).toBe(converted);

    repo.edit('PLAN.md', 'Charge cards.', 'Charge in euros.');
    repo.commitAll('Convert');
    const agent = await repo.agent();
    expect(JSON.stringify(await agent.call('get_phase', { phase_id: 'phase-1-schema-2026-01-02' }))).toContain(
      'Tables',
    );
    expect(await agent.call('start_phase')).toMatchObject({ brief: 'Charge in euros.\t\n- [ ] Refunds' });
  });

  test('is left alone without the flag, a second time, and when it holds no plan', { tags: 'slow' }, () => {
    const repo = prose();
    expect(repo.cli(['init']).stdout).toContain('phaseline init --convert');
    expect(repo.read('PLAN.md')).toBe(PROSE);
    repo.cli(['init', '--convert']);
    const converted = repo.read('PLAN.md');
    expect(repo.cli(['init', '--convert']).stdout).toContain('was not converted');
    expect(repo.read('PLAN.md')).toBe(converted);

    const empty = prose('Only thoughts.\n');
    expect(empty.cli(['init', '--convert'])).toMatchObject({ status: 0, stdout: expect.stringContaining('No tasks') });
    expect(empty.read('PLAN.md')).toBe('Only thoughts.\n');
  });

  test('keeps in description the text of a phase whose heading is not its alone', { tags: 'slow' }, () => {
    const repo = prose('## Web\n### Phase 1\nPages\n## App\n### Phase 1\nScreens\n');
    expect(repo.cli(['init', '--convert']).stdout).toContain('copied to description: app.phase-1');
    expect(repo.read('PLAN.md')).toContain('description: Screens');
  });

  // util-linux's `script` gives the command a terminal.
  test.runIf(process.platform === 'linux').for(['y', 'n'])(
    'is offered on a terminal: %s',
    { tags: 'slow' },
    (answer) => {
      const repo = prose();
      const options = { cwd: repo.root, env: repo.env, input: `${answer}\n`, encoding: 'utf8' };
      const { stdout } = spawnSync('script', ['-qec', `'${process.execPath}' '${CLI}' init`, '/dev/null'], options);
      expect(stdout).toContain('+ phase-2-billing: Phase 2 — Billing');
      expect(repo.read('PLAN.md').includes('id: phase-2-billing')).toBe(answer === 'y');
    },
  );
});

describe('importing again', { tags: 'slow' }, () => {
  test('reads a file in the way that the plan has it, and names what that leaves out', () => {
    const repo = Repo.create({ files: { 'notes.md': '## Phase 1\n- [ ] a\n## Phase 2\nText' } });
    expect(repo.cli(['import', 'notes.md', '--by', 'checkbox', '--json']).json.added).toEqual(['a']);
    const { added, notes } = repo.cli(['import', 'notes.md', '--json']).json;
    expect(added).toEqual([]);
    expect(notes.join()).toContain('only --by heading imports them: phase 2');
  });

  test.each([
    ['.beads/issues.jsonl', '{"id":"a-1","title":"A"}\n{"id":"a-2","title":"B"}\n'],
    ['prd.json', '{"userStories":[{"id":"US-1","title":"A"},{"id":"US-2","title":"B"}]}'],
    ['.planning/ROADMAP.md', '### Phase 1: A\n### Phase 1.10: B\n**Depends on**: Phase 1'],
    ['.kiro/specs/a/tasks.md', '- [ ] 1. A\n- [ ]* 1.10 B'],
  ])('adds nothing from %s', (path, text) => {
    const repo = Repo.create({ phases: [{ id: '1', name: 'Other work' }], files: { [path]: text } });
    expect(repo.cli(['import', path, '--json']).json.total_added).toBe(2);
    expect(repo.cli(['import', '.', '--json']).json).toMatchObject({ added: [], present: 2 });
    expect(repo.cli(['validate'])).toMatchObject({ status: 0, stderr: '' });
  });
});
