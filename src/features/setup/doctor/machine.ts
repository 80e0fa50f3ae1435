// Findings about the machine: Node, Git, who commits, and the sandbox.

import type { Project } from '../../../core/project.js';
import type { Rules } from '../../../model/rules.js';
import { gitVersion, identityOf } from '../../../platform/git/config.js';
import { findPrograms } from '../../../platform/process/programs.js';
import { sandboxStatusFor } from '../../runner/turn/sandbox-status.js';
import { error, type Finding, note, ok } from './finding.js';

function checkVersion(name: string, version: string, least: string): Finding[] {
  if (version.localeCompare(least, 'en', { numeric: true }) >= 0) return [ok(`${name} ${version}`)];
  return [error(`${name} ${version} is too old.`, `Install ${name} ${least} or later.`)];
}

export function checkNode(): Finding[] {
  return checkVersion('Node', process.versions.node, '20');
}

export async function checkGit(): Promise<Finding[]> {
  const git = findPrograms('git', '.').length > 0 ? await gitVersion() : undefined;
  if (git?.version) return checkVersion('Git', git.version, '2.39');
  const message = git ? `Git does not run: ${git.error}` : 'Git is not on PATH.';
  return [error(message, 'Install Git 2.39 or later.')];
}

export async function checkSandbox(rules: Rules): Promise<Finding[]> {
  const { level, text, fix } = await sandboxStatusFor(rules);
  return [(level === 'none' ? note : ok)(text.replace(/^Sandbox: /, ''), fix)];
}

export async function checkIdentity({ checkout }: Project): Promise<Finding[]> {
  const identity = await identityOf(checkout);
  if (identity) return [ok(identity)];
  const fix = 'git config user.name "Your Name" && git config user.email you@example.com';
  return [error('Git does not know who you are, so it cannot commit.', fix)];
}
