// @module-tag slow
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { planOf, Repo } from '../../support/repo.js';
import { done, said } from '../../support/watch.js';

const raw = (text) => Buffer.from(text, 'latin1');
const bytesIn = (repo, name) => readFileSync(repo.path(name));
const doctor = (repo, ...flags) =>
  repo.cli(['doctor', '--json', ...flags]).json.findings.filter(({ check }) => check === 'encoding');
const keptBy = ({ message }) => /kept in (\S+)\. /.exec(message)[1];

const PLAN = planOf([{ id: 'a', name: 'Café' }, 'b', { id: 'c', status: 'completed' }], 'Señor.\n');

describe('a control file in another encoding', () => {
  it.each([
    ['PLAN.md', 'latin1'],
    ['SPEC.md', 'latin1'],
    ['AGENTS.md', 'latin1'],
    ['PLAN.md', 'utf16le'],
  ])('is left untouched, though it has a good copy: %s in %s', async (name, charset) => {
    const repo = Repo.create({ phases: ['a', 'b'], rules: { max_attempts: 2 } });
    const agent = await repo.agent();
    await agent.land('a');
    const text = repo.read(name);
    const saved = Buffer.from(`${text}Caf\xe9\n`, charset);
    repo.write(name, saved);
    const place = `${name} line ${charset === 'latin1' ? text.split('\n').length : 1},`;
    const refusal = { code: 'PLAN_INVALID', message: expect.stringContaining(place) };
    expect(await agent.refused('get_project_state')).toMatchObject(refusal);
    expect(await agent.refused('start_phase', { phase_id: 'b' })).toMatchObject(refusal);
    for (const command of ['restore', 'init', 'validate']) {
      const { error } = repo.cli([command, '--json']).json;
      expect(error).toMatchObject({ ...refusal, hint: expect.stringContaining('doctor --fix') });
    }
    expect(doctor(repo)).toMatchObject([{ level: 'error', message: refusal.message }]);
    expect(bytesIn(repo, name)).toEqual(saved);
  });

  it('keeps its UTF-8 when a stray byte is converted, and says so', () => {
    const utf8 = planOf([{ id: 'a', file_scope: ['café/**'] }]);
    const saved = Buffer.concat([Buffer.from(utf8), raw('It\x92s\n')]);
    const repo = Repo.create({ files: { 'PLAN.md': saved } });
    const [finding] = doctor(repo, '--fix');
    expect(finding.message).toMatch(/^PLAN.md line 7, column 3: .*"It’s".*UTF-8 on line 5 stays/);
    expect(repo.read('PLAN.md')).toBe(`${utf8}It’s\n`);
    expect(bytesIn(repo, keptBy(finding))).toEqual(saved);
    expect(repo.git('status', '--short')).toBe(' M PLAN.md');
  });

  it('is not converted when one line holds both UTF-8 and a stray byte', () => {
    const saved = Buffer.concat([Buffer.from(`${planOf(['a'])}café `), raw('It\x92s\n')]);
    const repo = Repo.create({ files: { 'PLAN.md': saved } });
    expect(doctor(repo, '--fix')[0].message).toContain('would garble the UTF-8 on line 6');
    expect(bytesIn(repo, 'PLAN.md')).toEqual(saved);
  });

  it.each([
    ['windows-1251', raw(planOf([{ id: 'a', name: '\xcf\xeb\xe0\xed' }]))],
    ['utf-16be', Buffer.from(planOf([{ id: 'a', name: 'План' }]), 'utf16le').swap16()],
  ])('is converted from %s when that is named', (name, saved) => {
    const repo = Repo.create({ files: { 'PLAN.md': saved } });
    expect(doctor(repo, '--fix', '--encoding', 'klingon')[0].message).toBe('There is no encoding "klingon".');
    expect(doctor(repo, '--fix', '--encoding', 'utf-16le')[0].message).toContain('It cannot be utf-16le.');
    expect(bytesIn(repo, 'PLAN.md')).toEqual(saved);
    expect(doctor(repo, '--fix', '--encoding', name)).toMatchObject([{ fixed: true }]);
    expect(repo.read('PLAN.md')).toBe(planOf([{ id: 'a', name: 'План' }]));
  });
});

describe('a project that was kept in Windows-1252', () => {
  const resave = (repo, ...names) => {
    for (const name of names) repo.write(name, raw(repo.read(name)));
  };
  const THREE = ['PLAN.md', 'SPEC.md', 'AGENTS.md'];
  const GOOD = THREE.map((name) => `.git/phaseline/good/main/${name}`);

  it('finishes a running phase, takes in a commit from before the conversion, and passes its audit', async () => {
    const files = { 'PLAN.md': PLAN, 'SPEC.md': '# Résumé\n', 'AGENTS.md': '# Señor\n' };
    const repo = Repo.create({ files });
    const agent = await repo.agent();
    for (let n = 0; n < 5; n++) {
      await agent.call('add_phases', { phases: [{ id: `f${n}`, name: 'Filler' }] });
      await agent.work(`f${n}`);
      await agent.call('fail_phase', { phase_id: `f${n}`, error_log: 'é x '.repeat(900) });
    }
    const archives = repo.git('ls-files', '.phaseline/audit').split('\n');
    resave(repo, ...THREE, ...archives);
    const old = repo.commitAll('As an editor saved them');
    repo.git('checkout', 'HEAD~', '--', '.');
    repo.git('reset', '-q');
    await agent.work('a', { 'a.txt': 'a\n' });
    repo.git('checkout', old, '--', ...archives);
    resave(repo, ...THREE, ...GOOD);
    // As records were spelled in such a file.
    repo.write('AGENTS.md', raw(bytesIn(repo, 'AGENTS.md').toString('latin1').replace('é x', '{U+00E9} x')));
    repo.git('worktree', 'add', '-q', '../base', 'main');
    const base = repo.at('../base');
    base.write('PLAN.md', Buffer.concat([bytesIn(base, 'PLAN.md'), raw('\x93Later\x94\n')]));
    base.write('SPEC.md', raw('# R\xe9sum\xe9\n\n5\x80\n'));
    base.commitAll('Edit the plan');
    repo.git('worktree', 'remove', '../base');

    expect(doctor(repo, '--fix').map(({ fixed }) => fixed)).toEqual([...THREE, ...archives].map(() => true));
    expect(doctor(repo)).toEqual([]);
    const reply = await agent.call('complete_phase', done('a'));
    expect(said(reply)).toMatch(/PLAN.md in commit \w+ is not Unicode/);
    expect(said(reply)).not.toMatch(/both sides|by hand|unreadable/);
    expect(repo.git('show', 'main:PLAN.md')).toMatch(/"Café"\n {4}status: completed.*Señor\.\n“Later”$/s);
    expect(repo.git('show', 'main:SPEC.md')).toBe('# Résumé\n\n5€');
    expect(repo.git('status', '--short')).toBe('');
    expect(repo.cli(['audit', 'verify'])).toMatchObject({ status: 0 });
  });

  it('is audited in a fresh clone, which reads statuses from the commits before the conversion', async () => {
    const repo = Repo.create({ files: { 'PLAN.md': PLAN } });
    await (await repo.agent()).land('a');
    resave(repo, 'PLAN.md');
    repo.git('commit', '-qa', '--amend', '--no-edit');
    doctor(repo, '--fix');
    repo.commitAll('Convert');
    const clone = repo.clone();
    expect(clone.cli(['audit', 'verify'])).toMatchObject({ status: 0 });
    clone.edit('PLAN.md', '"Phase b"', '"Phase b"\n    status: completed');
    expect(clone.cli(['audit', 'verify', '--json']).json.error.code).toBe('AUDIT_FAILED');
  });

  it('still notices a hand edit when the file was saved as UTF-8 by hand', async () => {
    const repo = Repo.create({ files: { 'PLAN.md': PLAN } });
    const agent = await repo.agent();
    await agent.call('get_project_state');
    resave(repo, GOOD[0]);
    repo.edit('PLAN.md', '"completed"', 'pending');
    expect((await agent.refused('get_project_state')).hint).toContain('doctor --fix --encoding');
    expect(doctor(repo, '--fix')).toMatchObject([{ fixed: true }]);
    expect((await agent.call('get_project_state')).warnings).toEqual([expect.stringContaining('"c"')]);
  });

  it('merges a branch from before the conversion through the merge driver', () => {
    const repo = Repo.create({ files: { 'PLAN.md': raw(PLAN) } });
    repo.git('switch', '-q', '-c', 'old');
    repo.write('PLAN.md', raw(PLAN.replace('Café', 'Café crème')));
    repo.commitAll('Rename');
    repo.git('switch', '-q', 'main');
    doctor(repo, '--fix');
    expect(repo.cli(['merge-driver', '--install']).status).toBe(0);
    repo.commitAll('Convert');
    repo.git('merge', '-q', 'old');
    expect(repo.read('PLAN.md')).toBe(PLAN.replace('Café', 'Café crème'));
  });

  it('syncs with a clone that has not converted yet', () => {
    const first = Repo.create({ rules: { remote: 'origin' }, files: { 'PLAN.md': raw(PLAN) } });
    first.git('clone', '-q', '--bare', '.', '../origin.git');
    const [ours, theirs] = [1, 2].map(() => first.clone(first.path('../origin.git')));
    theirs.write('PLAN.md', raw(PLAN.replace('Café', 'Café crème')));
    theirs.commitAll('Rename');
    theirs.git('push', '-q');
    doctor(ours, '--fix');
    ours.edit('PLAN.md', 'Phase b', 'План');
    expect(ours.cli(['sync'])).toMatchObject({ status: 0 });
    const merged = PLAN.replace('Café', 'Café crème').replace('Phase b', 'План');
    expect(ours.git('show', 'origin/main:PLAN.md')).toBe(merged.trimEnd());
  });
});

describe('other files that are not Unicode', () => {
  it.each([
    ['TODO.md', 'windows-1251', raw('# Todo\n- [ ] \xcf\xeb\xe0\xed\n'), 2],
    ['tasks.json', 'utf-16le', Buffer.from('{"tasks": [{"id": 1, "title": "План"}]}', 'utf16le'), 1],
  ])('are imported only when their encoding is named: %s in %s', (name, encoding, saved, line) => {
    const repo = Repo.create({ files: { [name]: saved } });
    const { error } = repo.cli(['import', name, '--json']).json;
    expect(error).toMatchObject({ code: 'INVALID_ARGUMENT', line, hint: expect.stringContaining('--encoding NAME') });
    expect(repo.cli(['import', name, '--encoding', encoding, '--json']).json.phases).toMatchObject([{ name: 'План' }]);
    expect(bytesIn(repo, name)).toEqual(saved);
  });

  it("are refused as a client's configuration, and still searched as a manifest", () => {
    const config = raw('{\n// caf\xe9\n}\n');
    const manifest = raw('{"author": "Jos\xe9", "scripts": {"test": "vitest"}}');
    const repo = Repo.create({ files: { '.mcp.json': config, 'package.json': manifest } });
    expect(repo.cli(['init', '--client', 'claude', '--json']).json.error).toMatchObject({ file: '.mcp.json', line: 2 });
    expect(bytesIn(repo, '.mcp.json')).toEqual(config);
    expect(repo.cli(['init', '--json']).json.verify).toEqual(['npm test']);
  });
});
