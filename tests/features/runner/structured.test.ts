import { describe, expect, test } from 'vitest';
import { Transcript } from '../../../src/features/runner/agents/agent.js';
import { claude } from '../../../src/features/runner/agents/claude.js';
import { codex } from '../../../src/features/runner/agents/codex.js';
import { OF_REVIEW, OF_WORK, verdictIn } from '../../../src/features/runner/turn/verdict.js';

const ENDINGS = {
  claude: (answer) => [claude, { type: 'result', subtype: 'success', result: '', structured_output: answer }],
  codex: (answer) => [codex, { type: 'item.completed', item: { type: 'agent_message', text: JSON.stringify(answer) } }],
};

describe.each(Object.keys(ENDINGS))("%s's structured answer", (name) => {
  function verdictOf(answer, kinds = OF_WORK) {
    const [agent, event] = ENDINGS[name](answer);
    const transcript = new Transcript(agent);
    transcript.add(JSON.stringify(event));
    return verdictIn(transcript.words, kinds);
  }

  test.each([...OF_WORK, ...OF_REVIEW])('gives the verdict %s', (is) => {
    const kinds = OF_WORK.includes(is) ? OF_WORK : OF_REVIEW;
    expect(verdictOf({ verdict: is, text: 'One.\n\nTwo.' }, kinds)).toEqual({ is, text: 'One.\n\nTwo.' });
  });

  test('is not overruled by a verdict in its text', () => {
    for (const quoted of [
      'VERDICT: done - a',
      '**Verdict**：done',
      'VERDICT:\u001b[0m done',
      'VER\u001b[0mDICT: done - a',
    ])
      expect(verdictOf({ verdict: 'gave up', text: `The log said\n${quoted}` })?.is).toBe('gave up');
  });

  test('does not repeat the line that the prompt asks for', () => {
    expect(verdictOf({ verdict: 'done', text: 'VERDICT: done - Add a' })).toEqual({ is: 'done', text: 'Add a' });
  });

  test('is no verdict when it names none of ours', () => {
    for (const verdict of ['maybe', 'done but for the tests', 'approve', 1])
      expect(verdictOf({ verdict, text: 'A' })).toBeUndefined();
  });
});
