/** The front matter of SPEC.md, with defaults filled in. */
export type Rules = Readonly<{
  name?: string;
  format: number;
  base_branch?: string;
  branch_prefix: string;
  max_attempts: number;
  verify: readonly string[];
  /** Seconds. */
  verify_timeout: number;
  setup: readonly string[];
  teardown: readonly string[];
  notify: readonly string[];
  copy: readonly string[];
  scope: 'warn' | 'enforce';
  shared_files: readonly string[];
  workspace: 'auto' | 'worktree';
  worktree_dir: string;
  require_approval: boolean;
  require_review: boolean;
  /** Off, on, or the directory to keep it in. */
  history: boolean | string;
  remote?: string;
  land: 'merge' | 'push';
}>;

export const FORMAT_VERSION = 1;

export const DEFAULT_RULES: Rules = {
  format: FORMAT_VERSION,
  branch_prefix: 'feature/',
  max_attempts: 3,
  verify: [],
  verify_timeout: 1800,
  setup: [],
  teardown: [],
  notify: [],
  copy: [],
  scope: 'warn',
  shared_files: [],
  workspace: 'auto',
  worktree_dir: '.phaseline/worktrees',
  require_approval: false,
  require_review: false,
  history: true,
  land: 'merge',
};
