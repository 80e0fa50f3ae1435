// @module-tag slow
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Repo, tempFolder } from '../support/repo.js';
import { done, said, writeScript } from '../support/watch.js';

const UNLOCKED = `printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\\nx\\n-----END PGP SIGNATURE-----\\n'`;
const LOCKED = 'exit 2';

describe.each([false, true])('parallel: %s', (parallel) => {
  test.each([
    ['at hand', 'staged and changed again'],
    ['locked', 'staged and changed again'],
    ['locked', 'only on disk'],
  ])('parked with the key %s, work that is %s lands in signed commits', async (key, work) => {
    const repo = Repo.create({ phases: [{ id: 'a', parallel }] });
    const signer = join(tempFolder(), 'signer');
    const setKey = (lines) => writeScript(signer, `cat > /dev/null; ${lines}`);
    setKey(key === 'locked' ? LOCKED : UNLOCKED);
    repo.git('config', 'gpg.program', signer);
    repo.git('config', 'commit.gpgSign', 'true');
    const first = repo.git('rev-parse', 'main');
    const unsignedIn = (ref) =>
      repo
        .git('rev-list', `${first}..${ref}`)
        .split('\n')
        .filter((commit) => !/^gpgsig/m.test(repo.git('cat-file', 'commit', commit)));
    const agent = await repo.agent();
    const workspace = repo.at((await agent.work('a', { 'a.txt': 'draft' })).workspace);
    if (work !== 'only on disk') workspace.git('add', 'a.txt');
    workspace.write('a.txt', 'final');

    const parked = await agent.call('update_phase', { phase_id: 'a', status: 'pending' });
    expect(repo.git('show', 'feature/a:a.txt')).toBe('final');
    if (key === 'locked') expect(said(parked)).toContain('could not be signed');
    else expect(unsignedIn('feature/a')).toEqual([]);
    if (key === 'locked' && work !== 'only on disk')
      expect((await agent.refused('start_phase', { phase_id: 'a' })).hint).toContain('signing key');

    setKey(UNLOCKED);
    await agent.work('a');
    await agent.call('complete_phase', done('a'));
    expect(repo.git('show', 'main:a.txt')).toBe('final');
    expect(unsignedIn('main')).toEqual([]);
  });
});
