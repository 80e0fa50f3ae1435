import { spawn } from 'node:child_process';
import { expect, onTestFinished } from 'vitest';
import { CLI } from './repo.js';

export function until(isTrue, timeout = 60_000) {
  return expect.poll(isTrue, { timeout, interval: 25 }).toBeTruthy();
}

/** Starts the command line and does not wait for it. `output` grows as it prints. */
export function startCli(repo, args) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd: repo.root, env: repo.env });
  onTestFinished(() => void child.kill('SIGKILL'));
  const running = { child, output: '', exit: new Promise((resolve) => child.on('close', resolve)) };
  for (const stream of [child.stdout, child.stderr]) {
    stream.on('data', (chunk) => {
      running.output += chunk;
    });
  }
  return running;
}
