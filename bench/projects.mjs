import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const CLI = fileURLToPath(new URL('../dist/cli.js', import.meta.url));
const home = realpathSync(mkdtempSync(join(tmpdir(), 'phaseline-bench-')));
process.on('exit', () => rmSync(home, { recursive: true, force: true, maxRetries: 3 }));
writeFileSync(join(home, '.gitconfig'), '[user]\n\tname = Bench\n\temail = bench@example.com\n');

export const env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: '1' };

export function git(root, ...args) {
  return execFileSync('git', args, { cwd: root, env, encoding: 'utf8', maxBuffer: 2 ** 28 });
}

export function write(root, path, text) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), text);
}

/** The same tasks for every tool: four in five wait for the one before. */
export function tasks(count) {
  return Array.from({ length: count }, (_, n) => ({
    number: n + 1,
    title: `Build part ${n + 1}`,
    description: `What part ${n + 1} must do, in one sentence.`,
    after: n % 5 === 0 ? undefined : n,
  }));
}

export function planText(count) {
  const entry = ({ number, title, description, after }) =>
    `  - id: p${number}\n    name: ${title}\n    status: pending\n    description: ${description}\n${after ? `    depends_on: [p${after}]\n` : ''}`;
  return `---\nphases:\n${tasks(count).map(entry).join('')}---\n`;
}

/** A repository with `files` source files, and whatever `fill` adds, all committed. */
export function repository(files, fill) {
  const root = mkdtempSync(join(home, 'repo-'));
  git(root, 'init', '-q', '-b', 'main');
  for (let n = 0; n < files; n++)
    write(root, `src/d${Math.floor(n / 50)}/f${n}.js`, `export const v = ${n};\n`.repeat(20));
  fill(root);
  git(root, 'add', '-A');
  git(root, '-c', 'gc.auto=0', 'commit', '-q', '-m', 'Initial commit');
  git(root, 'gc', '-q');
  return root;
}

export function project({ files = 10, phases, spec }) {
  return repository(files, (root) => {
    write(root, 'PLAN.md', planText(phases));
    if (spec) write(root, 'SPEC.md', spec);
  });
}

export function copyOf(root) {
  const copy = mkdtempSync(join(home, 'copy-'));
  cpSync(root, copy, { recursive: true });
  git(copy, 'status', '--porcelain');
  return copy;
}

export function phaselineIn(root) {
  return { command: process.execPath, args: [CLI, 'serve'], cwd: root, env };
}
