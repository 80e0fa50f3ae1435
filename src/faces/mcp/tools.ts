// The operations as MCP tools: their list, and a call.

import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import {
  type CallToolRequest,
  type CallToolResult,
  ErrorCode,
  McpError,
  type ServerNotification,
  type ServerRequest,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import { inputSchemaOf } from '../../core/arguments.js';
import type { Caller } from '../../core/call.js';
import type { Operation } from '../../core/operation.js';
import { perform } from '../../core/operation.js';
import type { Project } from '../../core/project.js';
import { fitReply } from '../../core/reply-size.js';
import { CLIENTS } from '../../features/setup/clients/clients.js';
import { isJsonObject, type JsonObject } from '../../model/json.js';
import type { RefusalCode } from '../../model/refusal.js';
import { didYouMean } from '../../model/spellings.js';
import { TOOL_SETS, type ToolSet } from '../tools.js';
import { personThrough } from './ask-person.js';

/** Clients give up after 60 s. `PHASELINE_PATIENCE` (seconds) is for those that give up sooner, or later. */
function patience(): number {
  return (Number(process.env.PHASELINE_PATIENCE) || 45) * 1000;
}

function describeTool(operation: Operation, inTeam: boolean): Tool {
  const { name, description, readOnly = false, destructive = false, idempotent } = operation;
  const effects = readOnly
    ? { readOnlyHint: true }
    : { readOnlyHint: false, destructiveHint: destructive, idempotentHint: idempotent };
  const annotations = { ...effects, openWorldHint: inTeam && mayUseRemote(operation) };
  return { name, description, inputSchema: inputSchemaOf(operation) as Tool['inputSchema'], annotations };
}

/** Tools that stay in the repository even in a team. Any other may fetch or push. */
const LOCAL_TOOLS = ['add_phases', 'set_approval', 'get_history', 'checkpoint'];

function mayUseRemote({ name, readOnly }: Operation): boolean {
  return !LOCAL_TOOLS.includes(name) && !(readOnly && name.startsWith('obo'));
}

/** False outside a repository. True for an unreadable SPEC.md, since that may name a remote. */
async function hasRemote(open: () => Promise<Project>): Promise<boolean> {
  const project = await open().catch(() => undefined);
  const rules = project?.rulesOnDisk();
  return project !== undefined && (!rules || Boolean(rules.remote));
}

/** Failures of a program that may have needed a variable. */
const MAY_NEED_VARIABLES: readonly RefusalCode[] = [
  'VERIFY_FAILED',
  'SETUP_FAILED',
  'HOOK_FAILED',
  'REMOTE_UNREACHABLE',
  'FORGE_FAILED',
];

/** Adds to a refusal's hint that the client withholds environment variables. Undefined for any other reply. */
function withEnvironmentClue(json: JsonObject, client = ''): JsonObject | undefined {
  const { error } = json;
  const clue = CLIENTS.find(({ withholds }) => withholds?.mcpName.test(client))?.withholds?.advice;
  if (!clue || !isJsonObject(error) || !MAY_NEED_VARIABLES.some((code) => code === error.code)) return undefined;
  const hint = `${error.hint} If the same command works in your shell: ${clue}, and restart it.`;
  return { ...json, error: { ...error, hint } };
}

export class Tools {
  /** Whether the project had a remote when the tools were last listed. */
  private inTeam: boolean | undefined;

  constructor(
    private readonly server: Server,
    private readonly set: ToolSet,
    private readonly open: () => Promise<Project>,
  ) {}

  async list(): Promise<Tool[]> {
    const inTeam = await hasRemote(this.open);
    this.inTeam = inTeam;
    return TOOL_SETS[this.set].map((tool) => describeTool(tool, inTeam));
  }

  async call(
    { params }: CallToolRequest,
    { sendNotification, signal }: RequestHandlerExtra<ServerRequest, ServerNotification>,
  ): Promise<CallToolResult> {
    const { server, set, open } = this;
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
    const { ok, json: plain } = await perform(operation, params.arguments, open, caller);
    setImmediate(() => this.announceChange().catch(() => {}));
    const clued = withEnvironmentClue(plain, server.getClientVersion()?.name);
    const json = clued ? fitReply(clued, operation.rest) : plain;
    return {
      content: [{ type: 'text', text: JSON.stringify(json) }],
      structuredContent: json,
      ...(!ok && { isError: true }),
    };
  }

  /** A remote that came or went changes the tools' annotations. */
  private async announceChange(): Promise<void> {
    if (this.inTeam === undefined || this.inTeam === (await hasRemote(this.open))) return;
    this.inTeam = undefined;
    await this.server.sendToolListChanged();
  }
}
