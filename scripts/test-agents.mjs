// Runs tests/agents: the makers' own programs, at the versions in versions.json, with no network but loopback.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fail, run, runOffline } from './offline.mjs';

if (process.platform !== 'linux')
  fail('These tests need Linux, with unshare and ip, to keep the programs off the network.');
if (Number.parseInt(process.versions.node, 10) < 22) fail('The programs need Node 22 or later.');

const wanted = readFileSync('tests/agents/versions.json', 'utf8');
const folder = process.env.PHASELINE_AGENTS_DIR ?? join(homedir(), '.cache', 'phaseline-agents');
const installed = join(folder, 'installed.json');
if (!existsSync(installed) || readFileSync(installed, 'utf8') !== wanted) {
  mkdirSync(folder, { recursive: true });
  const packages = Object.entries(JSON.parse(wanted)).map(([name, version]) => `${name}@${version}`);
  run('npm', ['install', '--prefix', folder, '--no-audit', '--no-fund', ...packages]);
  writeFileSync(installed, wanted);
}

runOffline('agents', { PHASELINE_AGENTS_BIN: join(folder, 'node_modules', '.bin') });
