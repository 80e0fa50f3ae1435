import { describe, expect, test } from 'vitest';
import { frontOf, inForce } from '../../src/core/store/files-in-force.js';
import { planFrontMatter } from '../../src/files/front-matter/json-schemas.js';
import { readSpec } from '../../src/files/spec/spec-file.js';
import { planLoosenings, ruleLoosenings } from '../../src/model/held-changes.js';
import { PHASE_KEY_NAMES, PHASE_KEYS } from '../../src/model/phase.js';
import { RULE_NAMES, SPEC_KEYS } from '../../src/model/rules.js';
import { read } from '../files/plan-text.js';
import { planOf, specOf } from '../support/repo.js';

const spec = (rules) => readSpec(Buffer.from(specOf({ name: 'p', ...rules })));
const given = (key, value) => (value === undefined ? {} : { [key]: value });

/** For each key two values. `stricter`: the first is, and a change back is free. `other`: neither is. `free`: both ways. */
const OF_SPEC = {
  name: ['free', 'a', 'b'],
  format: ['free', undefined, 1],
  base_branch: ['other', undefined, 'dev'],
  branch_prefix: ['free', undefined, 'work/'],
  max_attempts: ['stricter', undefined, 9],
  verify: ['stricter', ['lint', 'test'], ['lint']],
  verify_timeout: ['stricter', 60, undefined],
  verify_retries: ['stricter', undefined, 5],
  checks: ['stricter', undefined, 'workspace'],
  protect: ['stricter', undefined, []],
  prove: ['stricter', ['tests/'], undefined],
  setup: ['other', undefined, ['echo > test.js']],
  setup_inputs: ['other', undefined, ['lock']],
  teardown: ['other', undefined, ['send']],
  notify: ['other', ['tell'], undefined],
  copy: ['other', undefined, ['.env']],
  scope: ['stricter', 'enforce', undefined],
  shared_files: ['stricter', undefined, ['**'], { scope: 'enforce' }],
  workspace: ['stricter', undefined, 'root'],
  sandbox: ['stricter', 'strict', undefined],
  sandbox_domains: ['stricter', undefined, ['example.com']],
  pass_env: ['stricter', undefined, ['GH_TOKEN']],
  worktree_dir: ['other', undefined, '../trees'],
  reuse_worktrees: ['stricter', undefined, true],
  require_approval: ['stricter', true, false],
  require_review: ['stricter', true, undefined],
  history: ['stricter', undefined, false],
  remote: ['other', 'origin', 'elsewhere'],
  land: ['stricter', 'push', 'squash'],
  forge: ['other', 'github', 'gitea'],
  merge_style: ['free', undefined, 'squash'],
  commit_style: ['free', undefined, 'conventional'],
  audit_size: ['free', undefined, 2],
};

describe.each(RULE_NAMES)("SPEC.md's %s", (key) => {
  const [kind, first, second, beside] = OF_SPEC[key] ?? [];
  const [before, now] = [first, second].map((value) => spec({ ...beside, ...given(key, value) }));

  test('loosens as the table says', () => {
    expect(kind, 'give the new key an example').toBeDefined();
    expect([...before.problems, ...before.warnings, ...now.problems, ...now.warnings]).toEqual([]);
    expect(SPEC_KEYS[key].loosens === 'never').toBe(kind === 'free');
    const keys = (from, to) => ruleLoosenings(from.rules, to.rules).map((change) => change.key);
    expect(keys(before, now)).toEqual(kind === 'free' ? [] : [key]);
    expect(keys(now, before)).toEqual(kind === 'other' ? [key] : []);
  });

  if (kind === 'free') return;
  test('is in force and committed with its earlier value while it is held', () => {
    const held = JSON.parse(
      JSON.stringify({ front: frontOf(before), changes: ruleLoosenings(before.rules, now.rules) }),
    );
    const { rules, bytes } = inForce({ spec: now }, held).spec;
    expect(rules[key]).toEqual(before.rules[key]);
    expect(readSpec(bytes).rules).toEqual(rules);
    if (key !== 'land') expect(String(bytes)).toBe(String(before.bytes));
  });
});

const approved = { require_approval: true, approval_status: 'approved' };
const OF_PHASE = {
  name: ['free', 'a', 'b'],
  status: ['stricter', 'pending', 'completed', { verify: ['test'] }],
  description: ['free', 'a', 'b'],
  depends_on: ['stricter', ['gate'], undefined],
  parallel: ['free', undefined, true],
  file_scope: ['stricter', ['src/'], ['**']],
  verify: ['stricter', ['test'], undefined],
  priority: ['free', 'low', 'high'],
  category: ['free', 'a', 'b'],
  attempts: ['stricter', 2, undefined],
  require_approval: ['stricter', true, undefined],
  require_review: ['stricter', true, false],
  resolution: ['free', 'a', 'b'],
  blocker: ['free', 'a', undefined],
  approval_status: ['stricter', undefined, 'approved', { require_approval: true }],
  approval_mode: ['free', 'delayed', 'immediate'],
  approval_note: ['free', 'a', 'b'],
  approved_at: ['free', 'a', 'b'],
  approved_by: ['unheeded', 'a', 'b', approved],
  approved_via: ['stricter', 'agent', 'cli', approved],
  approved_for: ['stricter', 'something else', undefined, approved],
  kind: ['stricter', undefined, 'session', { verify: ['test'] }],
  parent: ['stricter', undefined, 'session', { verify: ['test'] }],
  prove: ['stricter', ['tests/'], []],
  covers: ['free', ['A'], ['B']],
  brief_from: ['free', undefined, 'A'],
  agent: ['free', 'claude', 'codex'],
  model: ['free', 'a', 'b'],
  allow_empty: ['stricter', undefined, true],
};

const { rules } = spec({ scope: 'enforce' });
const changesOf = (before, now) => planLoosenings({ before, now, rules, hasLanded: () => false, isHeld: () => false });
const others = [
  { id: 'gate', require_approval: true },
  { id: 'session', kind: 'session' },
];

test("the table has each of a phase's keys", () => {
  const { shape } = planFrontMatter.shape.phases.unwrap().unwrap().element;
  expect(PHASE_KEY_NAMES.toSorted()).toEqual(Object.keys(shape).sort());
});

test.each(PHASE_KEY_NAMES.filter((key) => key !== 'id'))("a phase's %s loosens as the table says", (key) => {
  const [kind, first, second, beside] = OF_PHASE[key] ?? [];
  expect(kind, 'give the new key an example').toBeDefined();
  const [before, now] = [first, second].map((value) =>
    read(planOf([...others, { id: 'a', ...beside, ...given(key, value) }])),
  );
  const { loosens } = PHASE_KEYS[key];
  expect(loosens === 'never').toBe(kind === 'free');
  const changes = changesOf(before, now);
  expect(changes.map((change) => change.key)).toEqual(kind === 'stricter' ? [loosens.with ?? key] : []);
  expect(changesOf(now, before)).toEqual([]);
  if (kind === 'stricter') expect(inForce({ plan: now }, { changes }).plan.phases).toEqual(before.phases);
});

test('a removed gate stays in force with what depended on it', () => {
  const [before, now] = [[{ id: 'a', depends_on: ['gate'] }, others[0]], ['a']].map((phases) => read(planOf(phases)));
  const { plan } = inForce({ plan: now }, { changes: changesOf(before, now) });
  expect(plan.phases).toEqual(before.phases);
  expect([...plan.disputed.keys()]).toEqual(['gate']);
});

test('a phase whose dependency on a gate was turned round cannot start', () => {
  const [before, now] = [
    [{ id: 'a', depends_on: ['gate'] }, others[0]],
    ['a', { ...others[0], depends_on: ['a'] }],
  ].map((phases) => read(planOf(phases)));
  const { plan } = inForce({ plan: now }, { changes: changesOf(before, now) });
  expect(plan.problems).toEqual([]);
  expect([...plan.disputed.keys()]).toEqual(['a']);
});
