// Runs tests/forge: the real Gitea and gh from conda-forge, with no network but loopback.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fail, run, runOffline } from './offline.mjs';

if (process.platform !== 'linux')
  fail('These tests need Linux, with unshare and ip, to keep the programs off the network.');

const PACKAGES = ['gitea=1.25', 'gh>=2.60'];
const folder = process.env.PHASELINE_FORGE_DIR ?? join(homedir(), '.cache', 'phaseline-forge');
const installed = join(folder, 'installed.txt');
if (!existsSync(installed) || readFileSync(installed, 'utf8') !== PACKAGES.join()) {
  const verb = existsSync(join(folder, 'conda-meta')) ? 'install' : 'create';
  run('micromamba', [verb, '-y', '-q', '-p', folder, '--override-channels', '-c', 'conda-forge', ...PACKAGES]);
  writeFileSync(installed, PACKAGES.join());
}

runOffline('forge', { PHASELINE_FORGE_BIN: join(folder, 'bin') });
