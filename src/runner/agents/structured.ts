import { isJsonObject } from '../../plan/json.js';
import { stripEscapes } from '../../system/secrets.js';

/** The JSON Schema of a last answer. OpenAI's strict mode wants every property required, and no others. */
export function verdictSchema(kinds: readonly string[]): string {
  return JSON.stringify({
    description: 'How your turn ends.',
    type: 'object',
    properties: {
      verdict: { type: 'string', enum: kinds },
      text: { type: 'string', description: 'What would follow the dash in your VERDICT line.' },
    },
    required: ['verdict', 'text'],
    additionalProperties: false,
  });
}

/** Such an answer as a `VERDICT:` line. Nothing in its text can pass for another. */
export function verdictWords(answer: unknown): string | undefined {
  if (!isJsonObject(answer) || typeof answer.verdict !== 'string' || !/^(?:[a-z]+|gave up)$/.test(answer.verdict))
    return undefined;
  const kind = answer.verdict;
  const text = stripEscapes(typeof answer.text === 'string' ? answer.text : '')
    .replace(new RegExp(`^\\s*VERDICT: ${kind}\\b[ -]*`), '')
    .replace(/(verdict[*_\s]*)[:：]/gi, '$1,');
  return `VERDICT: ${kind} - ${text}`;
}
