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
  protect: readonly string[];
  prove: readonly string[];
  setup: readonly string[];
  setup_inputs: readonly string[];
  teardown: readonly string[];
  notify: readonly string[];
  copy: readonly string[];
  scope: 'warn' | 'enforce';
  brief_changes: 'warn' | 'enforce';
  shared_files: readonly string[];
  workspace: 'auto' | 'worktree';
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

/** What package managers install from. */
const MANIFESTS = `
  package.json package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml pnpm-workspace.yaml bun.lock bun.lockb
  deno.lock pyproject.toml requirements*.txt setup.py setup.cfg Pipfile Pipfile.lock poetry.lock uv.lock pdm.lock
  environment.yml Cargo.toml Cargo.lock go.mod go.sum Gemfile Gemfile.lock composer.json composer.lock mix.exs mix.lock
  pom.xml build.gradle build.gradle.kts pubspec.yaml pubspec.lock Package.swift Package.resolved packages.lock.json`
  .trim()
  .split(/\s+/);

export const DEFAULT_RULES: Rules = {
  format: FORMAT_VERSION,
  branch_prefix: 'feature/',
  max_attempts: 3,
  verify: [],
  verify_timeout: 1800,
  verify_retries: 0,
  checks: 'workspace',
  protect: [],
  prove: [],
  setup: [],
  setup_inputs: MANIFESTS.map((name) => `**/${name}`),
  teardown: [],
  notify: [],
  copy: [],
  scope: 'warn',
  brief_changes: 'warn',
  shared_files: [],
  workspace: 'auto',
  worktree_dir: '.phaseline/worktrees',
  reuse_worktrees: false,
  require_approval: false,
  require_review: false,
  history: true,
  land: 'merge',
  merge_style: 'merge',
  commit_style: 'plain',
};
