// The operations as MCP tools: their list, a call, and the forms that reach the person.

import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type * as mcp from '@modelcontextprotocol/sdk/types.js';
import { inputSchemaOf } from '../../core/arguments.js';
import type { Caller, Confirmation } from '../../core/call.js';
import { type Operation, perform } from '../../core/operation.js';
import type { Project } from '../../core/project.js';
import { fitReply } from '../../core/reply-size.js';
import { CLIENTS } from '../../features/setup/clients/clients.js';
import { isJsonObject, type JsonObject } from '../../model/json.js';
import type { RefusalCode } from '../../model/refusal.js';
import { didYouMean } from '../../model/spellings.js';
import { TOOL_SETS, type ToolSet } from '../tools.js';
import { invalidParams } from './cursor.js';

/** Clients give up after 60 s. `PHASELINE_PATIENCE` (seconds) is for those that give up sooner, or later. */
function patience(): number {
  return (Number(process.env.PHASELINE_PATIENCE) || 45) * 1000;
}

function describeTool(operation: Operation, inTeam: boolean): mcp.Tool {
  const { name, description, readOnly = false, destructive = false, idempotent } = operation;
  const effects = readOnly
    ? { readOnlyHint: true }
    : { readOnlyHint: false, destructiveHint: destructive, idempotentHint: idempotent };
  const annotations = { ...effects, openWorldHint: inTeam && mayUseRemote(operation) };
  return { name, description, inputSchema: inputSchemaOf(operation) as mcp.Tool['inputSchema'], annotations };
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

type Extra = RequestHandlerExtra<mcp.ServerRequest, mcp.ServerNotification>;

export class Tools {
  /** Whether the project had a remote when the tools were last listed. */
  private inTeam: boolean | undefined;

  constructor(
    private readonly server: Server,
    private readonly set: ToolSet,
    private readonly open: () => Promise<Project>,
  ) {}

  async list(): Promise<mcp.Tool[]> {
    const inTeam = await hasRemote(this.open);
    this.inTeam = inTeam;
    return TOOL_SETS[this.set].map((tool) => describeTool(tool, inTeam));
  }

  async call({ params }: mcp.CallToolRequest, { sendNotification, signal }: Extra): Promise<mcp.CallToolResult> {
    const { server, set, open } = this;
    const tools = TOOL_SETS[set];
    const operation = tools.find(({ name }) => name === params.name);
    if (!operation) {
      const names = tools.map(({ name }) => name);
      throw invalidParams(`There is no tool "${params.name}".${didYouMean(params.name, names)}`);
    }
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    const caller: Caller = {
      via: 'agent',
      name: process.env.PHASELINE_AGENT || server.getClientVersion()?.name,
      patience: patience(),
      signal,
      ...(server.getClientCapabilities()?.elicitation?.form && {
        ask: (question) => askToApprove(server, question),
        inquire: (question, options) => askForWords(server, question, options),
      }),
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
    const content = [{ type: 'text', text: JSON.stringify(json) } as const];
    return { content, structuredContent: json, ...(!ok && { isError: true }) };
  }

  /** A remote that came or went changes the tools' annotations. */
  private async announceChange(): Promise<void> {
    if (this.inTeam === undefined || this.inTeam === (await hasRemote(this.open))) return;
    this.inTeam = undefined;
    await this.server.sendToolListChanged();
  }
}

type Form = Omit<mcp.ElicitRequestFormParams['requestedSchema'], 'type'>;

/** What the person filled in: nothing if they closed the form, or if the client has nobody to show it to. */
async function fill(server: Server, message: string, form: Form): Promise<NonNullable<mcp.ElicitResult['content']>> {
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
