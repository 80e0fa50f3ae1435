import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { ElicitRequestFormParams, ElicitResult } from '@modelcontextprotocol/sdk/types.js';
import type { Caller, Confirmation } from '../../core/call.js';

type Form = Omit<ElicitRequestFormParams['requestedSchema'], 'type'>;

/** What the person filled in: nothing if they closed the form, or if the client has nobody to show it to. */
async function fill(server: Server, message: string, form: Form): Promise<NonNullable<ElicitResult['content']>> {
  const request = { message, requestedSchema: { type: 'object', ...form } } as const;
  const result = await server.elicitInput(request, { timeout: 3_600_000 }).catch(() => undefined);
  return (result?.action === 'accept' && result.content) || {};
}

const typed = (value: unknown): string | undefined => (typeof value === 'string' && value.trim()) || undefined;

/** The checkbox has no default, since a client may fill that in by itself. */
async function askToApprove(server: Server, question: string): Promise<Confirmation | undefined> {
  const { approve, note } = await fill(server, question, {
    properties: {
      approve: { type: 'boolean', title: 'Approve', description: 'No denies it, or asks for changes' },
      note: { type: 'string', title: 'Note for the agent' },
    },
    required: ['approve'],
  });
  return typeof approve === 'boolean' ? { approve, note: typed(note) } : undefined;
}

async function askForWords(server: Server, question: string, options?: readonly string[]): Promise<string | undefined> {
  const answer = { type: 'string', title: 'Answer' } as const;
  const note = { type: 'string', title: 'Or in your own words' } as const;
  const form: Form = options
    ? { properties: { answer: { ...answer, enum: [...options] }, note } }
    : { properties: { answer }, required: ['answer'] };
  const filled = await fill(server, question, form);
  return [...new Set([typed(filled.answer), typed(filled.note)])].filter(Boolean).join('\n') || undefined;
}

/** The ways in which this client lets us reach its person. */
export function personThrough(server: Server): Partial<Caller> {
  if (!server.getClientCapabilities()?.elicitation?.form) return {};
  return {
    ask: (question) => askToApprove(server, question),
    inquire: (question, options) => askForWords(server, question, options),
  };
}
