import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { baseOf } from '../../engine/base.js';
import { locate } from '../../engine/locate.js';
import { roughText } from '../../files/encoding.js';
import { Checkout } from '../../git/checkout.js';
import type { Layout } from '../../store/layout.js';
import type { Attempt, State } from '../../store/state.js';
import { readIfThere } from '../../system/disk.js';

/** The nearest folder that exists. */
export function folderOf(path: string): string {
  return (existsSync(path) && statSync(path).isDirectory()) || dirname(path) === path ? path : folderOf(dirname(path));
}

function frontMatterOf(path: string): string {
  return /^\s*---[ \t]*[\r\n](.*?)^---/ms.exec(roughText(readIfThere(path) ?? Buffer.alloc(0)))?.[1] ?? '';
}

/** A project as the guard sees it. It runs before every edit, so it takes no lock and loads no parser or schema. */
export class Site {
  private readonly state: State;
  private readonly attempts: Attempt[];

  private constructor(
    readonly layout: Layout,
    /** The checkout from which it was found: the root's, or a worktree. */
    readonly checkout: Checkout,
  ) {
    this.state = JSON.parse(layout.store.text('state.json').read() ?? '{"attempts":[]}');
    this.attempts = this.state.attempts.filter(({ stage }) => stage === 'running');
  }

  /** The project that a folder belongs to, if any. */
  static async at(folder: string, root?: string): Promise<Site | undefined> {
    const checkout = Checkout.around(folder);
    if (!checkout) return undefined;
    const { layout } = await locate({ cwd: folder, root });
    // --root and PHASELINE_ROOT name a project wherever the folder is.
    if (layout.checkout.commonDir !== checkout.commonDir) return undefined;
    const isOurs =
      existsSync(layout.store.path('good')) || /\bphases["']?\s*:/i.test(frontMatterOf(join(layout.root, 'PLAN.md')));
    return isOurs ? new Site(layout, checkout) : undefined;
  }

  /** The running phases, each with the top level and the branch of its workspace. */
  get running(): { id: string; top: string; branch: string }[] {
    const { top } = this.layout.checkout;
    return this.attempts.map(({ phase, worktree = top, branch }) => ({
      id: phase.id,
      top: worktree,
      branch,
    }));
  }

  /** The base, and any other branch that a running phase is to land on. */
  async bases(): Promise<string[]> {
    const rules = frontMatterOf(join(this.layout.root, 'SPEC.md'));
    const base_branch = /(?:^|[{,])\s*["']?base[ _-]?branch["']?\s*:[ \t]*["']?([^\s"',}#]+)/im.exec(rules)?.[1];
    const base = await baseOf(this.layout, { rules: { base_branch }, state: this.state });
    return [base, ...this.attempts.map((attempt) => attempt.base)];
  }

  /** Where the agent may work. */
  nextStep(): string {
    const places = this.running.map(
      ({ id, top, branch }) => `${join(top, this.layout.prefix, '.')} (phase "${id}", on ${branch})`,
    );
    const start = 'call start_phase (or run phaseline start), and work in the workspace that it returns';
    return places.length > 0
      ? `Work in ${places.slice(0, 8).join(' or ')}. For another phase, ${start}.`
      : `No phase is running: ${start}. If the plan has no phase for this, add one with add_phases.`;
  }
}
