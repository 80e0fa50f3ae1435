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
  verify_retries: number;
  checks: 'workspace' | 'clean';
  /** Adds to the checks' own scripts, settings and tests. An empty list protects nothing, not even those. */
  protect?: readonly string[];
  prove: readonly string[];
  /** Without it, the clean checkout gets the toolchains' own installs. */
  setup?: readonly string[];
  setup_inputs?: readonly string[];
  teardown: readonly string[];
  notify: readonly string[];
  copy: readonly string[];
  scope: 'warn' | 'enforce';
  shared_files: readonly string[];
  workspace: 'auto' | 'worktree' | 'root';
  sandbox: 'auto' | 'strict' | 'off';
  sandbox_domains: readonly string[];
  pass_env: readonly string[];
  worktree_dir: string;
  reuse_worktrees: boolean;
  require_approval: boolean;
  require_review: boolean;
  /** Off, on, or the directory to keep it in. */
  history: boolean | string;
  remote?: string;
  land: 'merge' | 'push';
  forge?: 'github' | 'gitea';
  merge_style: 'merge' | 'squash';
  commit_style: 'plain' | 'conventional';
  /** KB. */
  audit_size?: number;
}>;

export const FORMAT_VERSION = 1;

/** The keys of SPEC.md and of a phase that let more land when they are not read. */
export const SAFETY_KEYS: readonly string[] = [
  ...['verify', 'verify_retries', 'checks', 'protect', 'prove', 'setup', 'setup_inputs', 'scope', 'file_scope'],
  ...['require_approval', 'require_review', 'max_attempts', 'base_branch', 'remote', 'land'],
];

export const DEFAULT_RULES: Rules = {
  format: FORMAT_VERSION,
  branch_prefix: 'feature/',
  max_attempts: 3,
  verify: [],
  verify_timeout: 1800,
  verify_retries: 0,
  checks: 'clean',
  prove: [],
  teardown: [],
  notify: [],
  copy: [],
  scope: 'warn',
  shared_files: [],
  workspace: 'auto',
  sandbox: 'auto',
  sandbox_domains: [],
  pass_env: [],
  worktree_dir: '.phaseline/worktrees',
  reuse_worktrees: false,
  require_approval: false,
  require_review: false,
  history: true,
  land: 'merge',
  merge_style: 'merge',
  commit_style: 'plain',
};
