// The MCP server. Tools, resources and the engine are loaded on first use, so that the handshake does not wait for them.

import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Server, type ServerOptions } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as mcp from '@modelcontextprotocol/sdk/types.js';
import type { Project, ProjectOptions } from '../../core/project.js';
import { dropEmptyVariables } from '../../features/setup/clients/clients.js';
import { packageVersion } from '../../platform/own-package.js';
import { freeOldBuffers } from '../../platform/process/memory.js';
import type { ToolSet } from '../tools.js';
import { requireNoCursor } from './cursor.js';
import { offerPrompts } from './prompts.js';
import type { Tools } from './tools.js';

const INSTRUCTIONS = `phaseline runs this project's plan (PLAN.md) as Git branches, and logs each attempt in AGENTS.md.
Call get_project_state first. Then: start_phase, work only in the workspace it returns, commit_phase as you go, and end with complete_phase or fail_phase.
Do not switch branches, merge or reset yourself, and do not edit statuses, checks or the audit log.
Every refusal has a hint: follow it. Approving, reviewing and unlocking are a person's to do.`;

const OBOE_INSTRUCTIONS =
  'One-by-one review sessions, kept in PLAN.md. Give an overview first, then take one item at a time (oboe_next), and record each decision before going on.';

/** The SDK would load Ajv to check the person's answer to a question, whose two fields `elicit` checks itself. */
const jsonSchemaValidator: ServerOptions['jsonSchemaValidator'] = {
  getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
};

async function clientRoot(server: Server): Promise<string | undefined> {
  if (!server.getClientCapabilities()?.roots) return process.env.CLAUDE_PROJECT_DIR;
  const listed = await server.listRoots(undefined, { timeout: 5000 }).catch(() => undefined);
  const folders = (listed?.roots ?? []).flatMap(({ uri }) => (uri.startsWith('file:') ? fileURLToPath(uri) : []));
  return folders.find((folder) => existsSync(`${folder}/PLAN.md`)) ?? folders[0] ?? process.env.CLAUDE_PROJECT_DIR;
}

/** Serves MCP on stdio until the client goes away. Stdout carries the protocol and nothing else. */
export async function serve(set: ToolSet, options: ProjectOptions): Promise<void> {
  dropEmptyVariables();
  const capabilities = { tools: { listChanged: true }, resources: {}, prompts: {} };
  const instructions = set === 'oboe' ? OBOE_INSTRUCTIONS : INSTRUCTIONS;
  const identity = { name: 'phaseline', version: packageVersion() };
  const server = new Server(identity, { capabilities, instructions, jsonSchemaValidator });
  const cwd = process.cwd();
  let project: Project | undefined;
  const open = async (): Promise<Project> => {
    // Until there is a plan, the root is a guess that a new PLAN.md or `git init` may overturn.
    if (project && existsSync(project.startedIn ? project.root : project.files.pathOf('plan'))) return project;
    const found = await (await import('../../core/project.js')).Project.open({
      ...options,
      // If the folder was renamed, the process is still in it.
      cwd: existsSync(cwd) ? cwd : '.',
      clientRoot: () => clientRoot(server),
    });
    if (found.root !== project?.root) project = found;
    // The worktree that we were started in will be removed, which Windows refuses while we stand in it.
    if (found.startedIn) process.chdir(found.root);
    return project;
  };
  /** The calls under way, which may finish before the server exits. */
  const calls = new Set<Promise<unknown>>();
  let loading: Promise<Tools> | undefined;
  const tools = () => (loading ??= import('./tools.js').then(({ Tools }) => new Tools(server, set, open)));
  const resources = () => import('./resources.js');
  server.setRequestHandler(mcp.ListToolsRequestSchema, async ({ params }) => {
    requireNoCursor(params);
    return { tools: await (await tools()).list() };
  });
  server.setRequestHandler(mcp.CallToolRequestSchema, (request, extra) => {
    const call = tools().then((loaded) => loaded.call(request, extra));
    calls.add(call);
    return call.finally(() => {
      calls.delete(call);
      // After the reply has gone out.
      setImmediate(() => freeOldBuffers().catch(() => {}));
    });
  });
  server.setRequestHandler(mcp.ListResourcesRequestSchema, async ({ params }) =>
    (await resources()).listResources(open, params?.cursor),
  );
  server.setRequestHandler(mcp.ListResourceTemplatesRequestSchema, async ({ params }) => {
    requireNoCursor(params);
    return { resourceTemplates: [(await resources()).PHASE_TEMPLATE] };
  });
  server.setRequestHandler(mcp.ReadResourceRequestSchema, async ({ params }) =>
    (await resources()).readResource(open, params.uri),
  );
  offerPrompts(server);

  const settled = async (): Promise<unknown> => Promise.allSettled([...calls, project?.idle()]);
  const stop = async (grace: number): Promise<void> => {
    await sleep(1);
    await Promise.race([settled(), sleep(grace)]);
    project?.stopping.abort();
    await Promise.race([settled(), sleep(5000)]);
    await sleep(1);
    process.stdout.write('', () => process.exit(0));
  };
  process.stdin.once('end', () => stop(500));
  process.stdout.on('error', () => stop(0));
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => stop(0));
  await server.connect(new StdioServerTransport(undefined, undefined, { maxBufferSize: 64 * 2 ** 20 }));
}
