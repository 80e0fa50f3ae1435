import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Repo } from '../../support/repo.js';

const noting = (what) => `echo "${what} $PHASELINE_PHASE $PHASELINE_SLOT" >> "$HOME/runs"`;

/** A project whose `setup` installs what yarn.lock lists, and like many installers removes nothing. */
export function projectWithPackages({ rules, files } = {}) {
  const install = 'mkdir -p node_modules && for p in $(cat yarn.lock); do echo "$p" > "node_modules/$p" || exit; done';
  const repo = Repo.create({
    phases: ['a', 'b', 'c', 'd', 'e'].map((id) => ({ id, parallel: true })),
    rules: { setup: [noting('setup'), install], setup_inputs: ['yarn.lock'], teardown: noting('teardown'), ...rules },
    files: { '.gitignore': 'node_modules\n.env\n*.local\n', 'yarn.lock': 'left\nright\n', ...files },
  });
  const log = join(repo.env.HOME, 'runs');
  const runs = () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []);
  return { repo, runs };
}
