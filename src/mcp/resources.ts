import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  McpError,
  ReadResourceRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import type { Project } from '../workflow/project/project.js';

const SCHEME = 'phaseline://';
const PHASE = `${SCHEME}phase/`;
const RESOURCE_NOT_FOUND = -32002;
const AGENT = { via: 'agent' } as const;

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function offerResources(server: Server, open: () => Promise<Project>): void {
  server.setRequestHandler(ListResourcesRequestSchema, async ({ params }) => {
    const { CONTROL_FILES, getProjectState, perform } = await import('./workflow.js');
    const files = Object.entries(CONTROL_FILES).map(([name, description]) => ({
      uri: SCHEME + name,
      name,
      description,
      mimeType: 'text/markdown',
    }));
    const state = await perform(getProjectState, { limit: 100, cursor: params?.cursor }, open, AGENT);
    const phases = (state.ok ? state.reply.phases : []).map(({ id, name }) => ({
      uri: PHASE + encodeURIComponent(id),
      name: id,
      description: name,
      mimeType: 'application/json',
    }));
    return {
      resources: params?.cursor ? phases : [...files, ...phases],
      nextCursor: state.ok ? state.reply.next_cursor : undefined,
    };
  });
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({
    resourceTemplates: [
      {
        uriTemplate: `${PHASE}{id}`,
        name: 'phase',
        description: 'One phase in full, as get_phase gives it',
        mimeType: 'application/json',
      },
    ],
  }));
  server.setRequestHandler(ReadResourceRequestSchema, async ({ params: { uri } }) => {
    const { getPhase, perform, readFile } = await import('./workflow.js');
    if (uri.startsWith(PHASE)) {
      const phase = await perform(getPhase, { phase_id: decode(uri.slice(PHASE.length)) }, open, AGENT);
      if (!phase.ok) throw new McpError(RESOURCE_NOT_FOUND, phase.refusal.message, phase.json);
      return { contents: [{ uri, mimeType: 'application/json', text: JSON.stringify(phase.reply) }] };
    }
    const file = await perform(readFile, { name: uri.replace(SCHEME, '') }, open, AGENT);
    if (!file.ok) throw new McpError(RESOURCE_NOT_FOUND, file.refusal.message, file.json);
    return { contents: [{ uri, mimeType: 'text/markdown', text: file.reply.text }] };
  });
}
