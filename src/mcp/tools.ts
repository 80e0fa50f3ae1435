import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  CallToolRequestSchema,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import { didYouMean } from '../plan/suggest.js';
import type { InputSchema } from '../workflow/call/arguments.js';
import type { Answer, Caller } from '../workflow/call/call.js';
import type { Operation } from '../workflow/call/operation.js';
import type { Project } from '../workflow/project/project.js';
import type { ToolSet } from '../workflow/tools.js';

/** Clients give up after 60 s. `PHASELINE_PATIENCE` (seconds) is for those that give up sooner, or later. */
function patience(): number {
  return (Number(process.env.PHASELINE_PATIENCE) || 45) * 1000;
}

function describeTool(operation: Operation, schema: InputSchema): Tool {
  const { name, description, readOnly = false, destructive = false, idempotent } = operation;
  const annotations = readOnly
    ? { readOnlyHint: true }
    : { readOnlyHint: false, destructiveHint: destructive, idempotentHint: idempotent };
  return { name, description, inputSchema: schema as Tool['inputSchema'], annotations };
}

async function elicit(server: Server, message: string): Promise<Answer | undefined> {
  const properties = {
    approve: {
      type: 'boolean',
      title: 'Approve',
      description: 'Turn off to deny, or to ask for changes',
      default: true,
    },
    note: { type: 'string', title: 'Note for the agent' },
  } as const;
  try {
    const { action, content } = await server.elicitInput(
      { message, requestedSchema: { type: 'object', properties } },
      { timeout: 3_600_000 },
    );
    const approve = content?.approve ?? true;
    if (action !== 'accept' || typeof approve !== 'boolean') return undefined;
    return {
      approve,
      note: typeof content?.note === 'string' && content.note ? content.note : undefined,
    };
  } catch {
    return undefined;
  }
}

/** `track` is told of every call, so that the server can let it finish before it exits. */
export function offerTools(
  server: Server,
  set: ToolSet,
  open: () => Promise<Project>,
  track: (call: Promise<unknown>) => void,
): void {
  server.setRequestHandler(ListToolsRequestSchema, async () => {
    const { TOOL_SETS, inputSchemaOf } = await import('./workflow.js');
    return { tools: TOOL_SETS[set].map((tool) => describeTool(tool, inputSchemaOf(tool))) };
  });
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { sendNotification }) => {
    const { TOOL_SETS, perform } = await import('./workflow.js');
    const tools = TOOL_SETS[set];
    const operation = tools.find(({ name }) => name === params.name);
    if (!operation) {
      throw new McpError(
        ErrorCode.InvalidParams,
        `There is no tool "${params.name}".${didYouMean(
          params.name,
          tools.map(({ name }) => name),
        )}`,
      );
    }
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    const caller: Caller = {
      via: 'agent',
      name: process.env.PHASELINE_AGENT || server.getClientVersion()?.name,
      patience: patience(),
      ask: server.getClientCapabilities()?.elicitation?.form ? (question) => elicit(server, question) : undefined,
      progress(message) {
        if (progressToken === undefined) return;
        sendNotification({
          method: 'notifications/progress',
          params: { progressToken, progress: ++progress, message },
        }).catch(() => {});
      },
    };
    const performing = perform(operation, params.arguments, open, caller);
    track(performing);
    const { ok, json } = await performing;
    return {
      content: [{ type: 'text', text: JSON.stringify(json) }],
      structuredContent: json,
      ...(!ok && { isError: true }),
    };
  });
}
