// Runs tests/toolchains: real compilers and package managers, with no network but loopback.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { fail, run, runOffline } from './offline.mjs';

if (process.platform !== 'linux')
  fail('These tests need Linux, with unshare and ip, to keep the programs off the network.');

const outputOf = (program, ...args) => spawnSync(program, args, { encoding: 'utf8' }).stdout?.trim() ?? '';

function isAtLeast(program, wanted) {
  const [version = '0'] = /\d+\.\d+/.exec(outputOf(program, '--version')) ?? [];
  return version.localeCompare(wanted, 'en', { numeric: true }) >= 0;
}

for (const program of ['cc', 'make'])
  if (!outputOf(program, '--version')) fail(`These tests need ${program} on PATH, for C and to link Rust.`);

// The tests have homes of their own, where rustup's stand-ins would find no toolchain.
const rustBin = join(outputOf('rustc', '--print', 'sysroot') || '/nonexistent', 'bin');
const hasRust = isAtLeast(join(rustBin, 'cargo'), '1.78');

const PNPM = 'pnpm@10';
const PACKAGES = [
  ...['go-nocgo>=1.22', 'dotnet-sdk=10', 'python=3.12', 'pytest', 'pip', 'setuptools>=71'],
  ...(hasRust ? [] : ['rust']),
  ...(isAtLeast('cmake', '3.20') ? [] : ['cmake']),
];

const folder = resolve(process.env.PHASELINE_TOOLCHAINS_DIR ?? join(homedir(), '.cache', 'phaseline-toolchains'));
const [conda, npm, installed] = ['conda', 'npm', 'installed.txt'].map((name) => join(folder, name));
const wanted = [...PACKAGES, PNPM].join();
if (!existsSync(installed) || readFileSync(installed, 'utf8') !== wanted) {
  mkdirSync(npm, { recursive: true });
  const verb = existsSync(join(conda, 'conda-meta')) ? 'install' : 'create';
  run('micromamba', [verb, '-y', '-q', '-p', conda, '--override-channels', '-c', 'conda-forge', ...PACKAGES]);
  run('npm', ['install', '--prefix', npm, '--no-audit', '--no-fund', PNPM]);
  writeFileSync(installed, wanted);
}

const bins = [join(npm, 'node_modules', '.bin'), join(conda, 'bin'), join(conda, 'lib', 'dotnet')];
runOffline('toolchains', {
  PHASELINE_TOOLCHAINS_DIR: folder,
  PHASELINE_TOOLCHAINS_PATH: [...bins, ...(hasRust ? [rustBin] : [])].join(delimiter),
});
