import { type Phase, STATUSES, type Status } from '../plan/phase.js';
import type { Rules } from '../plan/rules.js';

export type PhaseKey = Exclude<keyof Phase, 'extra'>;

export const PHASE_KEYS: readonly PhaseKey[] = [
  'id',
  'name',
  'status',
  'description',
  'depends_on',
  'parallel',
  'file_scope',
  'verify',
  'priority',
  'category',
  'attempts',
  'require_approval',
  'require_review',
  'resolution',
  'blocker',
  'approval_status',
  'approval_mode',
  'approval_note',
  'approved_at',
  'approved_by',
  'approved_via',
  'approved_for',
  'kind',
  'parent',
];

export const RULE_KEYS: readonly (keyof Rules)[] = [
  'name',
  'format',
  'base_branch',
  'branch_prefix',
  'max_attempts',
  'verify',
  'verify_timeout',
  'setup',
  'teardown',
  'notify',
  'copy',
  'scope',
  'shared_files',
  'workspace',
  'worktree_dir',
  'require_approval',
  'require_review',
  'history',
  'remote',
  'land',
];

/** A word without its case and separators: `In Progress`, `in-progress` and `inProgress` are one word. */
export function squash(word: string): string {
  return word.toLowerCase().replace(/[\s_-]/g, '');
}

/** Finds the name that a spelling means. */
export function speller<T extends string>(
  names: readonly T[],
  synonyms: Readonly<Record<string, T>> = {},
): (text: string) => T | undefined {
  let known: Map<string, T> | undefined;
  return (text) => {
    known ??= new Map([
      ...names.flatMap((name): [string, T][] => [
        [name, name],
        [squash(name), name],
      ]),
      ...Object.entries(synonyms),
    ]);
    return known.get(text) ?? known.get(squash(text));
  };
}

/** The known key of a phase that a spelling means. */
export const canonicalKey = speller<PhaseKey>(PHASE_KEYS, {
  dependencies: 'depends_on',
  depends: 'depends_on',
  deps: 'depends_on',
  filescopes: 'file_scope',
  requiresapproval: 'require_approval',
  requiresreview: 'require_review',
});

/** The key of SPEC.md that a spelling means. */
export const ruleKey = speller<keyof Rules>(RULE_KEYS, {
  requiresapproval: 'require_approval',
  requiresreview: 'require_review',
});

export const normaliseStatus = speller<Status>(STATUSES, {
  todo: 'pending',
  open: 'pending',
  planned: 'pending',
  notstarted: 'pending',
  doing: 'in_progress',
  wip: 'in_progress',
  running: 'in_progress',
  started: 'in_progress',
  done: 'completed',
  complete: 'completed',
  finished: 'completed',
  postponed: 'deferred',
  skip: 'skipped',
});

export function normaliseBoolean(text: string): boolean | undefined {
  if (/^(?:true|yes|on|y|1)$/i.test(text)) return true;
  return /^(?:false|no|off|n|0)$/i.test(text) ? false : undefined;
}
