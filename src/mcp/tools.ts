import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  CallToolRequestSchema,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import type { InputSchema } from '../engine/arguments.js';
import type { Caller } from '../engine/call.js';
import type { Operation } from '../engine/operation.js';
import type { Project } from '../engine/project.js';
import type { ToolSet } from '../operations/tools.js';
import { didYouMean } from '../plan/suggest.js';
import { requireNoCursor } from './cursor.js';
import { personThrough } from './elicit.js';
import { hasRemote, mayUseRemote } from './open-world.js';
import { withEnvironmentClue } from './withheld-variables.js';

/** Clients give up after 60 s. `PHASELINE_PATIENCE` (seconds) is for those that give up sooner, or later. */
function patience(): number {
  return (Number(process.env.PHASELINE_PATIENCE) || 45) * 1000;
}

function describeTool(operation: Operation, schema: InputSchema, inTeam: boolean): Tool {
  const { name, description, readOnly = false, destructive = false, idempotent } = operation;
  const effects = readOnly
    ? { readOnlyHint: true }
    : { readOnlyHint: false, destructiveHint: destructive, idempotentHint: idempotent };
  const annotations = { ...effects, openWorldHint: inTeam && mayUseRemote(operation) };
  return { name, description, inputSchema: schema as Tool['inputSchema'], annotations };
}

/** `track` is told of every call, so that the server can let it finish before it exits. */
export function offerTools(
  server: Server,
  set: ToolSet,
  open: () => Promise<Project>,
  track: (call: Promise<unknown>) => void,
): void {
  /** What the last list of tools took for true. */
  let inTeam: boolean | undefined;
  const relist = async (): Promise<void> => {
    if (inTeam === undefined || inTeam === (await hasRemote(open))) return;
    inTeam = undefined;
    await server.sendToolListChanged();
  };
  server.setRequestHandler(ListToolsRequestSchema, async ({ params }) => {
    requireNoCursor(params);
    const { TOOL_SETS, inputSchemaOf } = await import('./handlers.js');
    const remote = await hasRemote(open);
    inTeam = remote;
    return { tools: TOOL_SETS[set].map((tool) => describeTool(tool, inputSchemaOf(tool), remote)) };
  });
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { sendNotification, signal }) => {
    const { TOOL_SETS, fitReply, perform } = await import('./handlers.js');
    const tools = TOOL_SETS[set];
    const operation = tools.find(({ name }) => name === params.name);
    if (!operation) {
      const names = tools.map(({ name }) => name);
      throw new McpError(
        ErrorCode.InvalidParams,
        `There is no tool "${params.name}".${didYouMean(params.name, names)}`,
      );
    }
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    const caller: Caller = {
      via: 'agent',
      name: process.env.PHASELINE_AGENT || server.getClientVersion()?.name,
      patience: patience(),
      signal,
      ...personThrough(server),
      progress(message) {
        if (progressToken === undefined) return;
        const params = { progressToken, progress: ++progress, message };
        sendNotification({ method: 'notifications/progress', params }).catch(() => {});
      },
    };
    const performing = perform(operation, params.arguments, open, caller);
    track(performing);
    const { ok, json: plain } = await performing;
    setImmediate(() => relist().catch(() => {}));
    const clued = withEnvironmentClue(plain, server.getClientVersion()?.name);
    const json = clued ? fitReply(clued, operation.rest) : plain;
    return {
      content: [{ type: 'text', text: JSON.stringify(json) }],
      structuredContent: json,
      ...(!ok && { isError: true }),
    };
  });
}
