import { ErrorCode, McpError } from '@modelcontextprotocol/sdk/types.js';

export function badCursor(): McpError {
  return new McpError(ErrorCode.InvalidParams, 'The cursor is no nextCursor of this list. List again without one.');
}

/** A list of one page has given out no cursor. */
export function requireNoCursor(params: { cursor?: string } | undefined): void {
  if (params?.cursor) throw badCursor();
}
