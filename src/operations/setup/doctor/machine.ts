import type { Project } from '../../../engine/project.js';
import { gitVersion, identityOf } from '../../../git/config.js';
import type { Rules } from '../../../plan/rules.js';
import { protectionFor } from '../../../runner/protection.js';
import { findPrograms } from '../../../system/programs.js';
import { fault, fine, note, type Symptom } from './finding.js';

function checkVersion(name: string, version: string, least: string): Symptom[] {
  if (version.localeCompare(least, 'en', { numeric: true }) >= 0) return [fine(`${name} ${version}`)];
  return [fault(`${name} ${version} is too old.`, `Install ${name} ${least} or later.`)];
}

export function checkNode(): Symptom[] {
  return checkVersion('Node', process.versions.node, '20');
}

export async function checkGit(): Promise<Symptom[]> {
  const git = findPrograms('git', '.').length > 0 ? await gitVersion() : undefined;
  if (git?.version) return checkVersion('Git', git.version, '2.39');
  const message = git ? `Git does not run: ${git.error}` : 'Git is not on PATH.';
  return [fault(message, 'Install Git 2.39 or later.')];
}

export async function checkSandbox(rules: Rules): Promise<Symptom[]> {
  const { level, text, fix } = await protectionFor(rules);
  return [(level === 'none' ? note : fine)(text.replace(/^Sandbox: /, ''), fix)];
}

export async function checkIdentity({ checkout }: Project): Promise<Symptom[]> {
  const identity = await identityOf(checkout);
  if (identity) return [fine(identity)];
  const fix = 'git config user.name "Your Name" && git config user.email you@example.com';
  return [fault('Git does not know who you are, so it cannot commit.', fix)];
}
