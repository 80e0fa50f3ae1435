import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Repo, tempFolder } from '../../support/repo.js';
import { entriesOf, standIns } from './scripted.js';

/** A project on a machine whose bubblewrap is there, and runs `script`. */
function projectWith(script, rules = {}) {
  const [repo, bin] = [Repo.create({ phases: ['a'], rules }), tempFolder()];
  writeFileSync(join(bin, 'bwrap'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  repo.env.PATH = bin + delimiter + repo.env.PATH;
  return { repo, agent: standIns(repo, `work(); answer('VERDICT: done - Add a');`) };
}

const FORBIDDEN = 'echo "bwrap: setting up uid map: Permission denied" >&2; exit 1';
const finding = (repo) => repo.cli(['doctor', '--json']).json.findings.find(({ check }) => check === 'sandbox');

describe.runIf(process.platform === 'linux')('where the sandbox does not work', { tags: ['slow'] }, () => {
  test('auto goes on without it, and run, doctor and the entry say so', () => {
    const { repo } = projectWith(FORBIDDEN);

    const { stdout, stderr } = repo.cli(['run', '--agent', 'claude']);

    expect(stdout + stderr).toContain('Sandbox: none. It does not work here: bwrap: setting up uid map');
    expect(entriesOf(repo)).toMatchObject([{ outcome: 'completed', sandbox: 'none' }]);
    expect(finding(repo)).toMatchObject({ level: 'note', fix: expect.stringContaining('user namespaces') });
  });

  test('one that runs the command and confines nothing does not count', () => {
    const { repo } = projectWith('while [ "$1" != -- ]; do shift; done; shift; "$@"; exit $?');

    expect(finding(repo).message).toBe('none. It does not work here: it let a forbidden write through.');
  });

  test('strict refuses run before any phase starts', () => {
    const { repo, agent } = projectWith(FORBIDDEN, { sandbox: 'strict' });

    expect(repo.cli(['run', '--json', '--agent', 'claude']).json.error).toMatchObject({
      message: expect.stringContaining('SPEC.md has sandbox: strict, but the sandbox does not work here'),
      hint: expect.stringContaining('sandbox: auto'),
    });
    expect(agent.noted('calls')).toBe(false);
    expect(repo.branches()).toEqual(['main']);
    expect(finding(repo).level).toBe('error');
  });

  test('strict runs no check, and lands nothing', async () => {
    const { repo } = projectWith(FORBIDDEN, { sandbox: 'strict', verify: 'touch ~/checked' });
    const client = await repo.agent();
    await client.work('a', { 'a.txt': 'a\n' });

    const { message } = await client.refused('complete_phase', { phase_id: 'a', summary: 'A' });

    expect(message).toContain('the sandbox does not work here');
    expect(repo.has('../checked')).toBe(false);
    expect(entriesOf(repo)).toEqual([]);
  });

  test('off does not try it', () => {
    const { repo } = projectWith('touch ~/tried; exit 1', { sandbox: 'off' });

    expect(repo.cli(['run', '--json', '--agent', 'claude']).json.completed).toEqual(['a']);
    expect(repo.has('../tried')).toBe(false);
    expect(entriesOf(repo)[0].sandbox).toBe('none');
  });
});
