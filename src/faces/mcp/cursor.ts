import { ErrorCode, McpError } from '@modelcontextprotocol/sdk/types.js';

export function badCursor(): McpError {
  return new McpError(ErrorCode.InvalidParams, 'The cursor is no nextCursor of this list. List again without one.');
}

/** For a list that always fits one page, where any cursor is wrong. */
export function requireNoCursor(params: { cursor?: string } | undefined): void {
  if (params?.cursor) throw badCursor();
}
