import { describe, expect, it } from 'vitest';
import * as z from 'zod';
import { specFrontMatter } from '../../../src/files/front-matter/json-schemas.js';
import { readSpec } from '../../../src/files/spec/spec-file.js';
import { Unreadable } from '../../../src/model/refusal.js';
import { DEFAULT_RULES, RULE_NAMES } from '../../../src/model/rules.js';
import { fenced } from '../plan-text.js';

const specOf = (yaml) => readSpec(Buffer.from(fenced(yaml)));

describe('reading a spec', () => {
  it('gives the default rules for prose', () => {
    expect(readSpec(Buffer.from('# Shop\n\n---\n\nSell things.\n'))).toMatchObject({
      rules: DEFAULT_RULES,
      problems: [],
    });
  });

  it.each([
    ['verify: npm test', { verify: ['npm test'] }],
    ['verify: false', { verify: ['false'] }],
    ['verify:', {}],
    ['base-branch: 1.10', { base_branch: '1.10' }],
    ['branch_prefix: ""', { branch_prefix: '' }],
    ['maxAttempts: "5"', { max_attempts: 5 }],
    ['verify_timeout: 0.5', { verify_timeout: 0.5 }],
    ['Require Review: yes', { require_review: true }],
    ['scope: Enforce', { scope: 'enforce' }],
    ['history: no', { history: false }],
    ['history: ../logs', { history: '../logs' }],
    ['copy: .env\nremote: origin\nowner: sam', { copy: ['.env'], remote: 'origin' }],
  ])('reads %j', (yaml, rules) => {
    const spec = specOf(yaml);
    expect(spec.rules).toEqual({ ...DEFAULT_RULES, ...rules });
    expect(spec.problems).toEqual([]);
    expect(spec.warnings).toEqual([]);
  });

  it.each([
    ['format: 2', 'Upgrade phaseline'],
    ['max_attempts: 0', 'whole number of 1 or more'],
    ['verify_timeout: 30m', 'number of seconds'],
    ['verify_timeout: 0', 'above 0'],
    ['verify: {unit: npm test}', 'must be text'],
    ['copy: [../.env]', 'leaves the project'],
    ['remote: --upload-pack=x', 'Git does not allow'],
    ['base_branch: a..b', 'Git does not allow'],
    ['base_branch: main.lock', 'Git does not allow'],
    ['branch_prefix: my work/', 'Git does not allow'],
    ['branch_prefix: -x', 'Git does not allow'],
    ['land: rebase', 'merge, push'],
  ])('says what is wrong with %j', (yaml, message) => {
    expect(specOf(yaml).problems).toMatchObject([
      { file: 'SPEC.md', line: 2, message: expect.stringContaining(message) },
    ]);
  });

  it('warns of a near miss', () => {
    expect(specOf('verfy: npm test').warnings).toMatchObject([{ message: expect.stringContaining('"verify"') }]);
  });

  it.each([
    '',
    '---\nverify: x\n',
    fenced('verify npm test'),
    fenced('verify:npm test'),
    `# Shop\n\n${fenced('verify: [x')}`,
    `# Shop\n\n${fenced('verify npm test')}`,
  ])('never takes %j for a spec without rules', (text) => {
    expect(() => readSpec(Buffer.from(text))).toThrow(Unreadable);
  });

  it('has a description of every rule in its schema', () => {
    const described = Object.entries(z.toJSONSchema(specFrontMatter).properties).filter(([, rule]) => rule.description);
    expect(described.map(([key]) => key)).toEqual(RULE_NAMES);
  });
});
