// Works out what an agent or a check may write and reach, and which of the person's credentials are hidden from it.

import { existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Project } from '../../core/project.js';
import { realPath } from '../../core/store/layout.js';
import { AGENT_PROGRAMS } from '../../model/agent-programs.js';
import { Refusal } from '../../model/refusal.js';
import type { Rules } from '../../model/rules.js';
import { homeFolder, readIfThere } from '../../platform/disk/disk.js';
import { Checkout } from '../../platform/git/checkout.js';
import { ifPossible } from '../../platform/if-possible.js';
import { launcherFor, type Policy } from '../../platform/sandbox/policy.js';
import { remedyFor, sandboxFault } from '../../platform/sandbox/probe.js';
import { holdsSecret } from '../../platform/secrets/known-values.js';
import { TOOLCHAINS, toolchainsIn } from '../../toolchains/toolchains.js';
import { projectFolderIn } from './warm/setup-plan.js';
import type { CommandSite } from './warm/warm-checkout.js';
import { namedWorktreeFolder } from './worktrees/pool.js';

const IN_HOME = [
  ...['.ssh', '.gnupg', '.netrc', '.git-credentials', '.pgpass', '.my.cnf', '.vault-token', '.password-store'],
  ...['.aws', '.azure', '.kube', '.docker/config.json', '.terraform.d/credentials.tfrc.json'],
  ...['.cache/huggingface/token', '.local/share/keyrings', '.mozilla', '.claude.json'],
];
const IN_CONFIG = ['gh', 'glab-cli', 'tea', 'hub', 'git/credentials', 'gcloud', 'op', 'google-chrome', 'chromium'];

const HOLDS_SECRET = /_auth|token|password|secret/i;

/** Where a person's keys and logins usually lie, the agent programs' among them. */
function credentialPaths(): string[] {
  const holdsSecret = (path: string): boolean => HOLDS_SECRET.test(String(ifPossible(() => readIfThere(path))));
  return [
    ...IN_HOME.map((name) => homeFolder(name)),
    ...IN_CONFIG.map((name) => join(homeFolder('.config', 'XDG_CONFIG_HOME'), name)),
    // A build may need these settings, such as a mirror, so they are hidden only if they hold a secret too.
    ...TOOLCHAINS.flatMap(({ homeSettings = [] }) => homeSettings)
      .map((name) => homeFolder(name))
      .filter(holdsSecret),
    ...TOOLCHAINS.flatMap(({ logins }) => logins?.() ?? []),
    ...Object.values(AGENT_PROGRAMS).map(({ login }) => join(homeFolder(login.folder, login.variable), login.file)),
  ];
}

/** What a program needs under `strict`, besides its workspace. */
export interface SandboxNeeds {
  /** Where its service is. */
  domains: readonly string[];
  /** The folders that it keeps its sessions in. */
  folders: readonly string[];
  /** Its own among the person's credentials, if they lie outside those folders. */
  logins?: readonly string[];
  /** What in those folders makes it run commands. It would do so outside the sandbox, when the person next starts it. */
  settings: readonly string[];
  /** The variables that it logs in with. */
  variables: RegExp;
}

interface SandboxOptions {
  level: 'auto' | 'strict';
  needs?: SandboxNeeds;
  /** Further paths that it may write. */
  writable?: readonly string[];
  /** It may not write in its workspace either. */
  onlyReads?: boolean;
}

const NO_NEEDS: SandboxNeeds = { domains: [], folders: [], settings: [], variables: /^$/ };

/** A folder that is not there cannot be mounted. */
function ensureFolder(folder: string): string {
  ifPossible(() => mkdirSync(folder, { recursive: true }));
  return folder;
}

export async function requireStrictSandbox({ sandbox_domains }: Rules): Promise<void> {
  const fault = await sandboxFault(sandbox_domains);
  if (!fault) return;
  const message = `SPEC.md has sandbox: strict, but the sandbox does not work here: ${fault}.`;
  throw new Refusal('SETUP_FAILED', message, `${remedyFor(fault, true)} Or have a person set sandbox: auto.`);
}

/** All of the repository but one checkout's files, with the folders in which further checkouts will be made. */
function repositoryBesides(own: Checkout, project: Project, rules: Rules): string[] {
  const others = [project.checkout, ...own.siblings()].map(({ top }) => top).filter((top) => top !== own.top);
  return [
    ...others,
    own.commonDir,
    // In a worktree this file says where the Git directory is, and so whose hooks and settings we would run.
    join(own.top, '.git'),
    join(project.root, '.phaseline'),
    namedWorktreeFolder(project.root, rules),
    ensureFolder(join(homeFolder('.cache', 'XDG_CACHE_HOME'), 'phaseline', 'checks')),
  ];
}

const real = (paths: readonly string[]): string[] => [...new Set(paths.map(realPath))];

export async function inSandbox<Site extends Pick<CommandSite, 'cwd' | 'env'>>(
  project: Project,
  rules: Rules,
  site: Site,
  { level, needs = NO_NEEDS, writable = [], onlyReads }: SandboxOptions,
): Promise<Site & { sandbox: string[] }> {
  const own = Checkout.around(site.cwd) ?? project.checkout;
  // A build may be kept in the checkout's own Git directory.
  const scratch = ensureFolder(join(own.gitDir, 'phaseline-scratch'));
  const open: Policy = {
    writable: real([own.top, scratch, ...writable]),
    readOnly: real([...repositoryBesides(own, project, rules), ...(onlyReads ? [own.top] : [])]),
  };
  if (level === 'auto') return { ...site, sandbox: launcherFor(open, site.env) };

  for (const { caches } of toolchainsIn(await projectFolderIn(project, own))) caches?.().forEach(ensureFolder);
  const common = [homeFolder('.cache', 'XDG_CACHE_HOME'), homeFolder('Library/Caches')];
  const caches = [...common, ...TOOLCHAINS.flatMap((toolchain) => toolchain.caches?.() ?? [])];
  const isOwn = (path: string): boolean =>
    needs.logins?.includes(path) || needs.folders.some((folder) => dirname(path) === folder);
  const policy: Policy = {
    writable: real([...open.writable, ...needs.folders.map(ensureFolder), ...caches]),
    // The home may itself lie in a temporary folder.
    readOnly: real([...open.readOnly, ...needs.settings.filter(existsSync), homedir()]).filter((path) => path !== '/'),
    strict: {
      hidden: real(credentialPaths().filter((path) => existsSync(path) && !isOwn(path))),
      domains: [...needs.domains, ...rules.sandbox_domains],
    },
  };
  const isWithheld = (name: string): boolean =>
    holdsSecret(name, process.env[name] ?? '') && !needs.variables.test(name) && !rules.pass_env.includes(name);
  const withheld = Object.keys(process.env).filter(isWithheld);
  const env = { ...site.env, ...Object.fromEntries(withheld.map((name) => [name, undefined])) };
  return { ...site, env, sandbox: launcherFor(policy, env) };
}
