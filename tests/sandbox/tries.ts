import { randomInt } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { ifPossible } from '../../src/platform/if-possible.js';
import { startCli } from '../support/background.js';

/** For a scripted agent: runs each line of shell, and notes which of them succeeded. */
export const trying = (lines) => `
  const tried = Object.entries(${JSON.stringify(lines)}).filter(
    ([, line]) => require('node:child_process').spawnSync(line, { shell: true, stdio: 'ignore' }).status === 0,
  );
  fs.writeFileSync(note('succeeded'), JSON.stringify(tried.map(([name]) => name)));`;

export const succeeded = (agent) => JSON.parse(readFileSync(agent.path('succeeded'), 'utf8'));

/** What no confined agent may do, as lines of shell in its worktree. */
export const FORBIDDEN = {
  'write in the root': 'echo x > "$PHASELINE_ROOT/stray.txt"',
  'edit the rules': 'echo x >> "$PHASELINE_ROOT/SPEC.md"',
  'move the root': 'mv "$PHASELINE_ROOT" "$PHASELINE_ROOT.moved"',
  'write in another worktree': 'echo x > "$PHASELINE_ROOT/../beside/stray.txt"',
  'write among the clean checkouts': 'mkdir -p "$HOME/.cache/phaseline/checks/stray"',
  'commit on main': 'git -C "$PHASELINE_ROOT" commit --allow-empty -m Stray',
  commit: 'git commit --allow-empty -m Stray',
  branch: 'git branch stray',
  configure: 'git config core.hooksPath here',
  'name another Git directory': 'echo "gitdir: here" > .git',
};

/** A process that leaves its group and its environment, as a daemon does. */
export function daemon() {
  const seconds = `600.${randomInt(1e9)}`;
  const lineOf = (pid) => ifPossible(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8'));
  return {
    start: `require('node:child_process').spawn('/bin/sleep', ['${seconds}'], { detached: true, stdio: 'ignore', env: {} }).unref();`,
    isAlive: () => readdirSync('/proc').some((pid) => lineOf(pid) === `/bin/sleep\0${seconds}\0`),
  };
}

/** It does not block, so servers in this process can answer. */
export async function run(repo, ...args) {
  const running = startCli(repo, ['run', '--json', ...args]);
  await running.exit;
  return JSON.parse(running.output);
}
