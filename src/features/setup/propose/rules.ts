// The rules that `init` proposes for a new SPEC.md.

import { readdirSync } from 'node:fs';
import { dirname, posix } from 'node:path';
import type { Project } from '../../../core/project.js';
import { isJsonObject } from '../../../model/json.js';
import { readStatus } from '../../../platform/git/status.js';
import { Folder } from '../../../toolchains/folder.js';
import { DEPENDENCY_FOLDER, packagesIn, TOOLCHAINS } from '../../../toolchains/toolchains.js';
import { projectFolderIn, toolchainInstalls } from '../../../work/workspace/warm/setup-plan.js';
import { type LeftOut, proposeChecks } from './checks.js';

export type ProposedRules = {
  verify?: string[];
  setup?: string[];
  copy?: string[];
  shared_files?: string[];
  commit_style?: 'conventional';
};

const LOCAL_SETTINGS = /(?:^|\/)\.env(?:\.test)?(?:\.local)?$/;

/** The root's ignored files that the code is likely to need. */
async function localFiles({ checkout, layout }: Project): Promise<string[]> {
  const patterns = [LOCAL_SETTINGS, ...TOOLCHAINS.flatMap(({ localFiles }) => localFiles ?? [])];
  return (await readStatus(checkout, { ignored: true })).ignored
    .map(layout.fromTop)
    .filter(
      (path) => !path.startsWith('../') && !DEPENDENCY_FOLDER.test(path) && patterns.some((each) => each.test(path)),
    );
}

/** Rules for SPEC.md, from the project's own manifests and CI settings. */
export async function proposeRules(
  project: Project,
): Promise<{ rules: ProposedRules; left_out: LeftOut[]; folder: Folder }> {
  const [folder, copy] = await Promise.all([projectFolderIn(project, project.checkout), localFiles(project)]);
  const { verify, left_out } = await proposeChecks(folder);
  const shared_files = packagesIn(folder).flatMap(({ toolchain: { lockfiles = [] }, folder: home, dir, isSample }) =>
    lockfiles.flatMap((name) => (!isSample && home.has(name) ? posix.join(dir, name) : [])),
  );
  const lists = { verify, setup: toolchainInstalls(folder, project.root), copy, shared_files };
  const rules: ProposedRules = Object.fromEntries(Object.entries(lists).filter(([, list]) => list.length > 0));
  return {
    rules: { ...rules, ...(usesCommitlint(project.root) && { commit_style: 'conventional' }) },
    left_out,
    folder,
  };
}

/** Whether commitlint is set up in this folder or above it in the repository. */
export function usesCommitlint(dir: string): boolean {
  const folder = new Folder(dir);
  const { commitlint, devDependencies } = folder.json('package.json');
  const isInstalled =
    isJsonObject(devDependencies) && ['commitlint', '@commitlint/cli'].some((name) => devDependencies[name]);
  if (commitlint || isInstalled || readdirSync(dir).some((name) => /^(\.commitlintrc|commitlint\.config\.)/.test(name)))
    return true;
  return !folder.has('.git') && dirname(dir) !== dir && usesCommitlint(dirname(dir));
}
