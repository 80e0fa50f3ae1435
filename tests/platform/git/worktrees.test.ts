import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { realPath } from '../../../src/core/store/layout.js';
import { ownerOf } from '../../../src/platform/git/worktrees/worktrees.js';
import { tempFolder } from '../../support/repo.js';

test("a worktree's owner can be asked for while another process removes the worktree", async () => {
  const gitDir = tempFolder();
  const file = join(gitDir, 'phaseline-owner');
  const flicker = `const fs = require('fs'), file = process.argv[1];
    console.log();
    for (;;) { fs.writeFileSync(file, 'root'); fs.unlinkSync(file); }`;
  const child = spawn(process.execPath, ['-e', flicker, file]);
  onTestFinished(() => child.kill() && once(child, 'exit').then(() => {}));
  await once(child.stdout, 'data');
  const answers = new Set(Array.from({ length: 20_000 }, () => `${ownerOf({ gitDir }) ?? 'root'} ${realPath(file)}`));
  expect([...answers]).toEqual([`root ${file}`]);
});
