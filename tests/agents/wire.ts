import { randomUUID } from 'node:crypto';

/** What every answer of the scripted model claims to have used. */
export const TOKENS = { input: 2000, output: 40 };

const fresh = (prefix) => `${prefix}_${randomUUID().replaceAll('-', '')}`;

/** Anthropic's Messages API, for Claude Code and OpenCode. */
const messages = {
  path: /\/messages(\?|$)/,
  tools: (request) => (request.tools ?? []).map(({ name }) => name),
  error: (status, message) => ({
    type: 'error',
    error: { type: status === 401 ? 'authentication_error' : 'rate_limit_error', message },
  }),
  structured: (input, request) =>
    messages.tools(request).includes('StructuredOutput') && { name: 'StructuredOutput', input },
  events({ text, name, input }, { model }) {
    const usage = { input_tokens: TOKENS.input, output_tokens: TOKENS.output };
    const content_block = name ? { type: 'tool_use', id: fresh('toolu'), name, input: {} } : { type: 'text', text: '' };
    const delta = name
      ? { type: 'input_json_delta', partial_json: JSON.stringify(input) }
      : { type: 'text_delta', text };
    return [
      {
        type: 'message_start',
        message: { id: fresh('msg'), type: 'message', role: 'assistant', model, content: [], usage },
      },
      { type: 'content_block_start', index: 0, content_block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: name ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },
};

/** OpenAI's Responses API, for Codex. */
const responses = {
  path: /\/responses$/,
  tools: (request) =>
    [request, ...(request.input ?? [])]
      .flatMap(({ tools = [] }) => tools)
      .flatMap((tool) => tool.tools ?? tool)
      .flatMap(({ name }) => name ?? []),
  error: (_status, message) => ({ error: { message } }),
  structured: (answer, request) => request.text?.format?.schema?.properties.verdict && { text: JSON.stringify(answer) },
  events({ text, name, namespace, input }) {
    const [id, call_id] = [fresh('resp'), fresh('call')];
    const call =
      typeof input === 'string'
        ? { type: 'custom_tool_call', call_id, name, input }
        : { type: 'function_call', call_id, namespace, name, arguments: JSON.stringify(input) };
    const said = { type: 'message', id: fresh('msg'), role: 'assistant', content: [{ type: 'output_text', text }] };
    const usage = {
      input_tokens: TOKENS.input,
      output_tokens: TOKENS.output,
      total_tokens: TOKENS.input + TOKENS.output,
    };
    return [
      { type: 'response.created', response: { id } },
      { type: 'response.output_item.done', item: name ? call : said },
      { type: 'response.completed', response: { id, usage } },
    ];
  },
};

/** Google's Gemini API, for Gemini CLI. */
const contents = {
  path: /:(stream)?GenerateContent/i,
  tools: (request) => (request.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []).map(({ name }) => name),
  error: (code, message) => ({
    error: { code, message, status: code === 401 ? 'UNAUTHENTICATED' : 'RESOURCE_EXHAUSTED' },
  }),
  events: ({ text, name, input }) => [
    {
      candidates: [
        {
          finishReason: 'STOP',
          content: { role: 'model', parts: [name ? { functionCall: { name, args: input } } : { text }] },
        },
      ],
      usageMetadata: {
        promptTokenCount: TOKENS.input,
        candidatesTokenCount: TOKENS.output,
        totalTokenCount: TOKENS.input + TOKENS.output,
      },
    },
  ],
};

export const PROTOCOLS = [messages, responses, contents];
