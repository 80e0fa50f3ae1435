import * as mcp from '@modelcontextprotocol/sdk/types.js';
import type { z } from 'zod';
import { type Operation, perform } from '../../core/operation.js';
import type { Project } from '../../core/project.js';
import { report, reportAsMarkdown } from '../../features/audit/report.js';
import { getPhase } from '../../features/phases/get-phase.js';
import { getProjectState } from '../../features/plans/get-project-state.js';
import { CONTROL_FILES, readFile } from '../../features/plans/validate-restore.js';
import type { JsonObject } from '../../model/json.js';
import { ifPossible } from '../../platform/if-possible.js';
import { BAD_CURSOR, invalidParams } from './cursor.js';

const SCHEME = 'phaseline://';
const PHASE = `${SCHEME}phase/`;
const DOCUMENTS = { ...CONTROL_FILES, report: 'What landed and why, what is open, what it cost, and each requirement' };
const RESOURCE_NOT_FOUND = -32002;
const AGENT = { via: 'agent' } as const;

export const PHASE_TEMPLATE = {
  uriTemplate: `${PHASE}{id}`,
  name: 'phase',
  description: 'One phase in full, as get_phase gives it',
  mimeType: 'application/json',
};

export async function listResources(open: () => Promise<Project>, cursor?: string): Promise<mcp.ListResourcesResult> {
  const state = await perform(getProjectState, { limit: 100, cursor: cursor || undefined }, open, AGENT);
  const phases = (state.ok ? state.reply.phases : []).map(({ id, name }) => ({
    uri: PHASE + encodeURIComponent(id),
    name: id,
    description: name,
    mimeType: 'application/json',
  }));
  if (cursor && phases.length === 0) {
    if (state.ok || state.refusal.code === 'INVALID_ARGUMENT') throw invalidParams(BAD_CURSOR);
    throw new mcp.McpError(mcp.ErrorCode.InternalError, state.refusal.message, state.json);
  }
  const documents = Object.entries(DOCUMENTS).map(([name, description]) => ({
    uri: SCHEME + name,
    name,
    description,
    mimeType: 'text/markdown',
  }));
  return {
    resources: cursor ? phases : [...documents, ...phases],
    nextCursor: state.ok ? state.reply.next_cursor : undefined,
  };
}

export async function readResource(open: () => Promise<Project>, uri: string): Promise<mcp.ReadResourceResult> {
  const read = async <Output extends JsonObject>(operation: Operation<z.ZodObject, Output>, args: object) => {
    const outcome = await perform(operation, args, open, AGENT);
    if (outcome.ok) return outcome.reply;
    throw new mcp.McpError(RESOURCE_NOT_FOUND, outcome.refusal.message, outcome.json);
  };
  if (uri.startsWith(PHASE)) {
    const id = uri.slice(PHASE.length);
    const phase = await read(getPhase, { phase_id: ifPossible(() => decodeURIComponent(id)) ?? id });
    return { contents: [{ uri, mimeType: 'application/json', text: JSON.stringify(phase) }] };
  }
  const name = uri.replace(SCHEME, '');
  const text =
    uri === `${SCHEME}report` ? reportAsMarkdown(await read(report, {})) : (await read(readFile, { name })).text;
  return { contents: [{ uri, mimeType: 'text/markdown', text }] };
}
