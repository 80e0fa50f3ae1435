import { mkdirSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { startCli } from '../support/background.js';
import { Repo } from '../support/repo.js';
import { furnish } from './home.js';
import { startModel } from './model.js';

/** A project whose only agents are the installed copies, and whose only model is the scripted one. */
export async function stage(project, host) {
  const bin = process.env.PHASELINE_AGENTS_BIN;
  expect(bin, 'Run these with npm run test:agents').toBeTruthy();
  expect(Object.keys(networkInterfaces())).toEqual(['lo']);
  const [repo, model] = [Repo.create(project), await startModel(host)];
  onTestFinished(model.close);
  const TMPDIR = join(repo.env.HOME, 'tmp');
  mkdirSync(TMPDIR);
  Object.assign(repo.env, furnish(repo.env.HOME, model.url), { TMPDIR, PATH: bin + delimiter + repo.env.PATH });
  // These clients have time limits of their own, which the default is made for.
  delete repo.env.PHASELINE_PATIENCE;
  return {
    repo,
    model,
    /** The model is in this process, so nothing may block while an agent runs. */
    async run(...args) {
      const running = startCli(repo, ['run', '--json', ...args]);
      await running.exit;
      return JSON.parse(running.output);
    },
    workspace: (id) => repo.path(`.phaseline/worktrees/${id}`),
  };
}
