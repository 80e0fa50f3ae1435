import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import type { Project } from '../../core/project.js';
import { inside, realPath } from '../../core/store/layout.js';
import { AGAIN, advice, Refusal } from '../../model/refusal.js';
import type { Checkout } from '../../platform/git/checkout.js';
import type { Folder } from '../../toolchains/folder.js';
import type { CheckSite, Toolchain, Variables } from '../../toolchains/toolchain.js';
import { DEPENDENCY_FOLDER, TOOLCHAINS, toolchainsIn } from '../../toolchains/toolchains.js';
import { CheckScripts } from './check-scripts.js';

const SEARCH_PATHS = ['PATH', ...TOOLCHAINS.flatMap(({ searchPaths = [] }) => searchPaths)];

/** Keeps the commands that run in one checkout from reading the code of the repository's others. */
export class Isolation {
  private readonly toolchains: Toolchain[];
  /** Longest first, since a worktree may lie in the root. */
  private readonly tops: string[];

  /** `folder` is the project's folder in the checkout. */
  constructor(
    private readonly project: Project,
    private readonly checkout: Checkout,
    private readonly folder: Folder,
    private readonly isClean: boolean,
  ) {
    this.toolchains = toolchainsIn(folder);
    const all = [project.checkout, checkout, ...checkout.siblings()].map(({ top }) => top);
    this.tops = [...new Set(all)].sort((a, b) => b.length - a.length);
  }

  /** For a path in another checkout, the way to it from that checkout's top. */
  private wayElsewhere(path: string): string | undefined {
    const real = isAbsolute(path) ? realPath(path) : undefined;
    const top = real && this.tops.find((each) => inside(each, real) !== undefined);
    return real && top && top !== this.checkout.top ? inside(top, real) : undefined;
  }

  /** Installed packages and programs are no part of the code, so those that this checkout lacks stay in reach. */
  private redirect(name: string, entry: string): string[] {
    const way = this.wayElsewhere(entry);
    if (way === undefined) return [entry];
    const own = join(this.checkout.top, way);
    const isInstalled = DEPENDENCY_FOLDER.test(way) || (name === 'PATH' && !existsSync(own));
    return isInstalled ? [own, entry] : [own];
  }

  private site(shell: string): CheckSite {
    const { checkout, folder, isClean } = this;
    return {
      folder,
      isClean,
      shell,
      root: this.project.root,
      others: this.tops.filter((top) => top !== checkout.top),
      scratch: join(checkout.gitDir, 'phaseline-scratch'),
      isForeign: (path) => this.wayElsewhere(path) !== undefined,
    };
  }

  private variables(site: CheckSite): Variables {
    const own: Variables = {};
    for (const name of SEARCH_PATHS) {
      const value = process.env[name];
      const entries = value?.split(delimiter).flatMap((entry) => this.redirect(name, entry));
      if (entries?.join(delimiter) !== value) own[name] = entries?.join(delimiter);
    }
    for (const toolchain of this.toolchains) Object.assign(own, toolchain.isolate?.(site, { ...process.env, ...own }));
    return own;
  }

  forAgent(): Variables {
    return this.variables(this.site(''));
  }

  forSetup(): Variables {
    return Object.assign(this.variables(this.site('')), ...this.toolchains.map((each) => each.installVariables));
  }

  /** Refuses where no variable can keep the commands to this checkout. */
  async forChecks(commands: readonly string[]): Promise<Variables> {
    const site = this.site((await CheckScripts.in(this.folder.path, commands)).shell.join('\n'));
    const [leak] = this.toolchains.flatMap((toolchain) => toolchain.leak?.(site) ?? []);
    if (!leak) return this.variables(site);
    const message = `The checks were not run, because they would not test this code. ${leak.cause}`;
    throw new Refusal('SETUP_FAILED', message, advice`${leak.fix} Then ${AGAIN}.`);
  }
}
