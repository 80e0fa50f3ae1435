import * as z from 'zod';
import { LIMITS } from '../plan/limits.js';
import { APPROVAL_MODES, APPROVAL_STATUSES, CHANNELS, PRIORITY_LEVELS, STATUSES } from '../plan/phase.js';
import { DEFAULT_RULES, FORMAT_VERSION } from '../plan/rules.js';

/** Git's rules for a ref's name; a leading dash would read as an option. */
function isRefName(name: string): boolean {
  return name !== '@' && !/^[-/.]|[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/[/.]|\.lock(?:\/|$)|[/.]$/u.test(name);
}

const NOT_A_REF =
  'Git does not allow that name. Leave out spaces, a leading "-", a final "." or "/", ".." and any of ~^:?*[\\';
const refName = z.string().refine(isRefName, NOT_A_REF);
const texts = z.union([z.string(), z.array(z.string())]);
const id = z.union([z.string().min(1).max(LIMITS.idLength), z.number()]);
const factor = z.int().min(1).max(5);

/** The front matter of SPEC.md in its plain spelling. */
export const specFrontMatter = z
  .looseObject({
    name: z.string().describe("The project's name."),
    format: z
      .int()
      .min(1)
      .max(FORMAT_VERSION, 'This file is for a newer phaseline. Upgrade phaseline to read it')
      .describe('The version of the file format.'),
    base_branch: refName.describe(
      'The branch that phases land on; HEAD means the one that the root is on when a phase starts. Default: main, master, origin/HEAD, else the current branch.',
    ),
    branch_prefix: z
      .string()
      .refine((prefix) => isRefName(`${prefix}x`), NOT_A_REF)
      .describe(`What a phase's branch name starts with. Default: ${DEFAULT_RULES.branch_prefix}`),
    max_attempts: z
      .int()
      .min(1)
      .describe(`Failures after which a phase is locked. Default: ${DEFAULT_RULES.max_attempts}.`),
    verify: texts.describe('Commands that must pass before any phase lands.'),
    verify_timeout: z
      .number()
      .positive('Use a number of seconds above 0')
      .max(2_000_000, 'Use at most 2000000 seconds')
      .describe(`Seconds that a verify command may take. Default: ${DEFAULT_RULES.verify_timeout}.`),
    verify_retries: z.int().min(0).max(10).describe('How often a failed verify command is run again. Default: 0.'),
    checks: z
      .enum(['workspace', 'clean'])
      .describe(
        "Where verify runs: in a clean checkout of what will land, or in the phase's workspace, which marks each entry. Default: clean.",
      ),
    protect: texts.describe(
      "Globs of files whose change needs a person's review, besides the checks' own scripts, settings and tests. An empty list protects nothing.",
    ),
    prove: texts.describe("Globs of test files. A phase's tests must fail on the base's code."),
    setup: texts.describe(
      "Commands that make a worktree or the clean checkout fit to work in. Default: none in a worktree, and the toolchains' own install in the clean checkout.",
    ),
    setup_inputs: texts.describe(
      "Globs of all the files that setup reads. Without it, setup runs for every change, unless it is a toolchain's pure install.",
    ),
    teardown: texts.describe('Commands to run before a worktree is removed.'),
    notify: texts.describe(
      'Commands to run with an event as JSON on stdin: review wanted, question, landed, failed, locked.',
    ),
    copy: texts.describe('Ignored files to copy into each new worktree.'),
    scope: z.enum(['warn', 'enforce']).describe("What a change outside a phase's file_scope does. Default: warn."),
    shared_files: texts.describe('Files that never count as a conflict or as out of scope.'),
    workspace: z
      .enum(['auto', 'worktree', 'root'])
      .describe(
        'Where a sequential phase is worked on. auto: in a worktree under run, and else in the root. Default: auto.',
      ),
    sandbox: z
      .enum(['auto', 'strict', 'off'])
      .describe('How run confines agents: auto where the machine can, strict or not at all. Default: auto.'),
    sandbox_domains: texts.describe('Domains that agents and checks may reach under sandbox: strict.'),
    pass_env: texts.describe('Names of forge tokens that agents and checks are given all the same.'),
    worktree_dir: z
      .string()
      .min(1, 'Name a directory')
      .describe(`Where worktrees go. Default: ${DEFAULT_RULES.worktree_dir}`),
    reuse_worktrees: z.boolean().describe('A finished worktree keeps what setup made, and serves the next phase.'),
    require_approval: z.boolean().describe('A person approves each phase before it starts.'),
    require_review: z.boolean().describe('A person approves the exact commit before it lands.'),
    history: z
      .union([z.boolean(), z.string().min(1, 'Use true, false or a directory')])
      .describe('Whether to keep the history of operations, or the directory to keep it in. Default: true.'),
    remote: refName.describe('The Git remote through which a team shares the plan. Off when absent.'),
    land: z
      .enum(['merge', 'push', 'squash'])
      .describe(
        'merge lands on the base; push publishes the verified branch for a pull request; squash is read as merge_style: squash. Default: merge.',
      ),
    forge: z
      .enum(['github', 'gitea'])
      .describe('Where to open and follow pull requests: GitHub through gh, Gitea or Forgejo with GITEA_TOKEN.'),
    merge_style: z
      .enum(['merge', 'squash'])
      .describe('merge lands a phase by a --no-ff merge, squash as one ordinary commit. Default: merge.'),
    commit_style: z
      .enum(['plain', 'conventional'])
      .describe("conventional words phaseline's own commits as Conventional Commits. Default: plain."),
    audit_size: z.number().min(0).describe('How many KB of the audit log stay in AGENTS.md.'),
  })
  .partial()
  .describe("The rules of a phaseline project: SPEC.md's front matter.");

const phase = z.looseObject({
  id: id.describe('Unique in the plan, and read as typed: 1.10 is not 1.1.'),
  name: z.string().min(1).describe('A short title.'),
  ...z
    .object({
      status: z.enum(STATUSES).describe('Default: pending.'),
      description: z.string().describe('What the phase is for.'),
      depends_on: z.union([id, z.array(id)]).describe('The phases that must be completed or skipped first.'),
      parallel: z.boolean().describe('Run in a worktree of its own, beside other parallel phases.'),
      file_scope: texts.describe('The globs or directories that the phase changes, relative to the project root.'),
      verify: texts.describe("Commands that must pass before this phase lands, in addition to SPEC.md's."),
      priority: z
        .union([
          z.enum(PRIORITY_LEVELS),
          z
            .strictObject({ urgency: factor, importance: factor, effort: factor, dependencies: z.int().min(0).max(5) })
            .partial(),
        ])
        .describe('A level, or factors. The score is urgency + importance + (6 - effort) + dependencies.'),
      category: z.string().describe('A label to group phases by.'),
      attempts: z.int().min(0).describe('Failures since the last unlock.'),
      require_approval: z.boolean().describe('A person approves this phase before it starts.'),
      require_review: z.boolean().describe("A person approves this phase's exact commit before it lands."),
      resolution: z.string().describe('How the phase was closed.'),
      blocker: z.union([z.string(), z.looseObject({})]).describe('What the phase waits for.'),
      approval_status: z.enum(APPROVAL_STATUSES).describe('A denied phase cannot start.'),
      approval_mode: z.enum(APPROVAL_MODES).describe('delayed makes the phase deferred.'),
      approval_note: z.string().describe('The reason given with the decision.'),
      approved_at: z.string().describe('When the decision was made.'),
      approved_by: z.string().describe('Who made the decision.'),
      approved_via: z.enum(CHANNELS).describe('How the decision arrived.'),
      approved_for: z.string().describe('A digest of what was approved; the approval lapses when that changes.'),
      kind: z.string().describe('session marks a one-by-one review session.'),
      parent: id.describe('The session that this phase is an item of.'),
      prove: texts.describe("Globs of test files, in place of SPEC.md's. An empty list asks for no proof."),
      covers: texts.describe('The headings of SPEC.md that this phase is to meet.'),
      brief_from: z.string().describe('The heading whose brief this phase shares, as the parts of a split do.'),
      agent: z.string().describe('The agent that run uses for this phase: claude, codex, gemini or opencode.'),
      model: z.string().describe('The model that run asks that agent for.'),
      allow_empty: z.boolean().describe('run completes the phase even if the agent changed nothing.'),
    })
    .partial().shape,
});

/** The front matter of PLAN.md in its plain spelling. */
export const planFrontMatter = z
  .looseObject({ phases: z.array(phase).max(LIMITS.phases).nullish().describe('The phases, in order.') })
  .describe("The phases of a phaseline project: PLAN.md's front matter.");
