import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { Repo, tempFolder } from '../../support/repo.js';

/** A bare repository with a plan in it, and clones of it. */
export function createTeam(size, { phases, rules = {}, files }) {
  const seed = Repo.create({ phases, rules: { remote: 'origin', ...rules }, files });
  const origin = seed.at(join(tempFolder(), 'origin.git'));
  seed.git('clone', '-q', '--bare', seed.root, origin.root);
  return { origin, clones: Array.from({ length: size }, () => seed.clone(origin.root)) };
}

/** Makes the remote refuse pushes to main, as a forge does for a protected branch. */
export function protectMain(origin) {
  const script = '#!/bin/sh\n[ "$1" != refs/heads/main ] || [ -n "$FORGE" ] || { echo "main is protected"; exit 1; }\n';
  origin.write('hooks/update', script);
  chmodSync(origin.path('hooks/update'), 0o755);
}

/** What a forge does when a pull request is accepted. It has no merge driver. `how` is `--rebase`, or flags of a merge. */
export function mergePullRequest(origin, branch, ...how) {
  const forge = origin.clone();
  forge.env = { ...forge.env, FORGE: '1' };
  if (how.includes('--rebase')) {
    forge.git('switch', '-q', '--detach', `origin/${branch}`);
    forge.env.GIT_COMMITTER_NAME = 'Forge';
    forge.git('rebase', '-q', '--force-rebase', 'main');
  } else {
    forge.git('merge', '-q', '--no-commit', ...how, `origin/${branch}`);
    forge.git('commit', '-q', '-m', `Pull request for ${branch}`);
  }
  forge.git('push', '-q', 'origin', 'HEAD:main');
  return forge.git('rev-parse', 'HEAD');
}

export function refsOf(origin) {
  return origin.git('for-each-ref', '--format=%(refname)').split('\n');
}

export function sync(clone) {
  const { json } = clone.cli(['sync', '--json']);
  if (json.error) throw new Error(JSON.stringify(json));
  return json;
}

/** `audit verify` passes for someone who clones the remote now. */
export function expectSoundLog(origin) {
  const { status, stdout } = origin.clone().cli(['audit', 'verify']);
  expect(status, stdout).toBe(0);
}
