import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { ADAPTERS, PLAIN } from '../../../src/features/runner/agents/adapters.js';
import { serviceErrorIn, Transcript } from '../../../src/features/runner/agents/agent.js';
import { LogItems } from '../../../src/features/runner/logs.js';
import { RunBudget } from '../../../src/features/runner/run.js';
import { ENDINGS, OF_REVIEW, OF_WORK, summaryIn, verdictIn } from '../../../src/features/runner/turn/verdict.js';
import { BackOff } from '../../../src/features/runner/workers.js';

/** What the real programs printed against a scripted model, less the fields that nothing reads. */
const linesOf = (name) => readFileSync(new URL(`captured/${name}.txt`, import.meta.url), 'utf8').split('\n');

function read(name, earlier) {
  const transcript = new Transcript(ADAPTERS.get(name.split('-')[0]), earlier);
  for (const line of linesOf(name)) transcript.add(line);
  return transcript;
}

describe("the programs' output", () => {
  test.each([
    ['claude', { input_tokens: 8000, output_tokens: 160, cost_usd: 0.0352 }, 'claude-opus-5-6', 'Write /project/b.txt'],
    ['codex', { input_tokens: 6000, output_tokens: 120 }, undefined, 'add /project/c.txt'],
    ['gemini', { input_tokens: 10_000, output_tokens: 200 }, 'gemini-2.5-pro', 'run_shell_command sh check.sh'],
    ['opencode', { input_tokens: 8000, output_tokens: 160, cost_usd: 0.0264 }, undefined, 'bash sh check.sh'],
  ])('of %s gives its words, session, usage and steps', (agent, usage, model, step) => {
    const transcript = read(`${agent}-done`);
    const words = 'Did it.\nVERDICT: done - wrote b';
    expect(transcript).toMatchObject({ words, model, end: { is: 'ended' }, session: expect.stringMatching(/.{20}/) });
    expect(transcript.usage).toEqual(usage);
    const log = new LogItems(1);
    const items = [`=== 2026-01-01T00:00:00Z [${agent}] works`, ...linesOf(`${agent}-done`)].flatMap((line) =>
      log.of(line),
    );
    expect(items).toContainEqual({ is: 'did', text: step });
    expect(items.slice(-2)).toEqual([
      { is: 'said', text: words },
      { is: 'used', usage },
    ]);
  });

  test('of a resumed session counts only what is new, and nothing when it fails at once', () => {
    const [claude, codex] = [read('claude-done').reported, read('codex-done').reported];
    expect(read('claude-resume', claude).usage).toEqual({ input_tokens: 2000, output_tokens: 40, cost_usd: 0.0088 });
    expect(read('codex-resume', codex).usage).toEqual({ input_tokens: 2000, output_tokens: 40 });
    expect(read('claude-429', claude)).toMatchObject({ usage: { cost_usd: 0 }, reported: claude, hasBegun: false });
  });

  test.each([
    ['claude-429', '1', 'limit'],
    ['claude-limit', '1', 'limit'],
    ['claude-401', '1', 'login'],
    ['claude-no-login', '1', 'login'],
    ['claude-lost', '1', undefined],
    ['claude-budget', '1', undefined],
    ['codex-429', '1', 'limit'],
    ['codex-limit', '1', 'limit'],
    ['codex-401', '1', 'login'],
    ['gemini-429', undefined, 'limit'],
    ['gemini-limit', '173', 'limit'],
    ['gemini-401', '145', 'login'],
    ['gemini-no-login', '41', 'login'],
    ['opencode-429', '1', 'limit'],
    ['opencode-401', '1', 'login'],
  ])('%s with exit %s is a service error of the kind %s', (name, exit, kind) => {
    expect(read(name).serviceError(exit)?.is).toBe(kind);
  });

  test('states when a limit ends', () => {
    expect(read('claude-limit').serviceError('1').until).toBe(1_798_238_418_000);
    expect(read('codex-limit').serviceError('1').until).toBe(new Date(2026, 11, 29, 0, 10).getTime());
    const now = new Date(2026, 0, 1, 22, 0).getTime();
    const minutes = (text) => (serviceErrorIn(`Usage limit. ${text}`, undefined, now).until - now) / 60_000;
    const texts = [
      'Try again at 10:36 PM.',
      'resets 3am (UTC)',
      'Retry in 90s.',
      'It will reset after 1h2m30s.',
      'resets 9:58pm',
    ];
    expect(texts.map(minutes)).toEqual([37, 301, 1.5, 62.5, -1]);
  });

  test("is not taken for a service error in the model's own words, and may be of any shape", () => {
    const transcript = new Transcript(ADAPTERS.get('codex'));
    const said = { type: 'item.completed', item: { type: 'agent_message', text: 'Error: 429 usage limit' } };
    const odd = [
      { type: 'item.completed' },
      { type: 'turn.completed', usage: { input_tokens: 'many' } },
      { type: 'new' },
    ];
    for (const event of [said, ...odd, { type: 'thread.started', thread_id: '--help' }])
      transcript.add(JSON.stringify(event));
    expect(transcript.serviceError('1')).toBeUndefined();
    expect(transcript.usage).toEqual({});
    expect(transcript.session).toBeUndefined();
  });
});

describe('a verdict', () => {
  test.each([
    ['Thinking.\nVERDICT: done - Add orders\nand lists', 'done', 'Add orders\nand lists'],
    ['**Verdict: Gave up** — no API', 'gave up', 'no API'],
    ['Which port?\n\n`VERDICT: question`', 'question', 'Which port?'],
    ['VERDICT: done - early\nVERDICT: gave_up: late', 'gave up', 'late'],
    ['"VERDICT: gave up - no API"', 'gave up', 'no API'],
    ['2. VERDICT: gave-up - no API', 'gave up', 'no API'],
    ['Only a stub is there. VERDICT: gave up - no API', 'gave up', 'no API'],
    ['VERDICT：gave up', 'gave up', ''],
    ['VERDICT：　done：注文を追加', 'done', '注文を追加'],
    ['1. "VERDICT: done - Read VERDICT: failed too"', 'done', 'Read VERDICT: failed too'],
    ['```\nVERDICT: done - Use `x`\n```', 'done', 'Use `x`'],
  ])('is read from %j', (words, is, text) => {
    expect(verdictIn(words, OF_WORK)).toEqual({ is, text });
  });

  test("is one line of a command's output, and is not found in prose", () => {
    expect(verdictIn('hmm\nVERDICT: done - Add a\ncost: $1', OF_WORK, true).text).toBe('Add a');
    expect(verdictIn('I will end with "VERDICT: done".', OF_WORK)).toBeUndefined();
    expect(verdictIn('VERDICT: approved.', OF_REVIEW).is).toBe('approve');
    expect(verdictIn('"VERDICT: changes - add a test"', OF_REVIEW)).toEqual({ is: 'changes', text: 'add a test' });
    expect(verdictIn(ENDINGS.join('\n'), OF_WORK, true)).toBeUndefined();
  });

  test('outlasts any amount of output after it', () => {
    const transcript = new Transcript(PLAIN);
    for (const line of ['VERDICT: gave up - no API', ...Array(2000).fill('noise '.repeat(10))]) transcript.add(line);
    expect(verdictIn(transcript.words, OF_WORK, true)).toEqual({ is: 'gave up', text: 'no API' });
  });

  test.each([
    'Done.',
    'VERDICT: not done - no API',
    'VERDICT: done?',
    'VERDICT: donezo',
    'VERDICT: done - early\nVERDICT: failed - late',
  ])('is not guessed from %j', (words) => {
    expect(verdictIn(words, OF_WORK)).toBeUndefined();
  });

  test('by exit code has a summary only if the output is one short line', () => {
    expect(['Added a.', 'thinking\ncost: $1', '{"cost":1}'].map(summaryIn)).toEqual(['Added a.', '', '']);
  });
});

test('a back-off doubles while the limit stands, keeps to a stated reset, and lets one phase try first', () => {
  const [backOff, worker] = [new BackOff(), { agent: { name: 'claude' } }];
  expect([0, 1000, 15_000, 45_000].map((now) => backOff.begin(worker, undefined, now))).toEqual([
    15_000, 15_000, 45_000, 105_000,
  ]);
  expect(backOff.begin(worker, 9e6, 105_000)).toBe(9e6);
  backOff.reset(worker, 200_000);
  expect(backOff.isFree(worker, 9e6 - 1)).toBe(false);
  expect(backOff.isFree(worker, 9e6)).toBe(true);
  backOff.startProbe(worker, 'a');
  expect(backOff.isFree(worker, 9e6)).toBe(false);
  backOff.answered(worker, 9e6);
  expect(backOff.isFree(worker, 9e6)).toBe(true);
  expect(backOff.begin(worker, 9e6 + 1200, 9e6)).toBe(9e6 + 240_000);
  backOff.reset(worker, 1e7);
  expect(backOff.begin(worker, undefined, 1e7)).toBe(1e7 + 15_000);
});

test('agents that run side by side share what is left of a budget', () => {
  const spent = [];
  const budget = new RunBudget({ dollars: 8 }, 2, (message) => spent.push(message));
  expect(budget.share('a')).toBe(4);
  expect(budget.share('b')).toBe(4);
  budget.add('a', { cost_usd: 3 });
  budget.release('a');
  expect(budget.share('c')).toBe(1);
  expect(spent).toEqual([]);
  budget.add('b', { cost_usd: 5 });
  expect(spent).toEqual(['The budget of $8.00 is spent: $8.00.']);
});
