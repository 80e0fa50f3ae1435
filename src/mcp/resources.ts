import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  ErrorCode,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  McpError,
  ReadResourceRequestSchema,
} from '@modelcontextprotocol/sdk/types.js';
import type { Project } from '../engine/project.js';
import { ifPossible } from '../system/if-possible.js';
import { badCursor, requireNoCursor } from './cursor.js';

const SCHEME = 'phaseline://';
const PHASE = `${SCHEME}phase/`;
const REPORT = {
  uri: `${SCHEME}report`,
  name: 'report',
  description: 'What landed and why, what is open, what it cost, and each requirement',
  mimeType: 'text/markdown',
};
const RESOURCE_NOT_FOUND = -32002;
const AGENT = { via: 'agent' } as const;

export function offerResources(server: Server, open: () => Promise<Project>): void {
  server.setRequestHandler(ListResourcesRequestSchema, async ({ params }) => {
    const { CONTROL_FILES, getProjectState, perform } = await import('./handlers.js');
    const files = Object.entries(CONTROL_FILES).map(([name, description]) => ({
      uri: SCHEME + name,
      name,
      description,
      mimeType: 'text/markdown',
    }));
    const state = await perform(getProjectState, { limit: 100, cursor: params?.cursor || undefined }, open, AGENT);
    const phases = (state.ok ? state.reply.phases : []).map(({ id, name }) => ({
      uri: PHASE + encodeURIComponent(id),
      name: id,
      description: name,
      mimeType: 'application/json',
    }));
    if (params?.cursor && phases.length === 0) {
      throw state.ok || state.refusal.code === 'INVALID_ARGUMENT'
        ? badCursor()
        : new McpError(ErrorCode.InternalError, state.refusal.message, state.json);
    }
    return {
      resources: params?.cursor ? phases : [...files, REPORT, ...phases],
      nextCursor: state.ok ? state.reply.next_cursor : undefined,
    };
  });
  server.setRequestHandler(ListResourceTemplatesRequestSchema, ({ params }) => {
    requireNoCursor(params);
    const description = 'One phase in full, as get_phase gives it';
    return {
      resourceTemplates: [{ uriTemplate: `${PHASE}{id}`, name: 'phase', description, mimeType: 'application/json' }],
    };
  });
  server.setRequestHandler(ReadResourceRequestSchema, async ({ params: { uri } }) => {
    const { getPhase, perform, readFile, report, reportAsMarkdown } = await import('./handlers.js');
    if (uri.startsWith(PHASE)) {
      const id = uri.slice(PHASE.length);
      const phase = await perform(getPhase, { phase_id: ifPossible(() => decodeURIComponent(id)) ?? id }, open, AGENT);
      if (!phase.ok) throw new McpError(RESOURCE_NOT_FOUND, phase.refusal.message, phase.json);
      return { contents: [{ uri, mimeType: 'application/json', text: JSON.stringify(phase.reply) }] };
    }
    if (uri === REPORT.uri) {
      const page = await perform(report, {}, open, AGENT);
      if (!page.ok) throw new McpError(RESOURCE_NOT_FOUND, page.refusal.message, page.json);
      return { contents: [{ uri, mimeType: REPORT.mimeType, text: reportAsMarkdown(page.reply) }] };
    }
    const file = await perform(readFile, { name: uri.replace(SCHEME, '') }, open, AGENT);
    if (!file.ok) throw new McpError(RESOURCE_NOT_FOUND, file.refusal.message, file.json);
    return { contents: [{ uri, mimeType: 'text/markdown', text: file.reply.text }] };
  });
}
