import { ErrorCode, McpError } from '@modelcontextprotocol/sdk/types.js';

export const BAD_CURSOR = 'The cursor is no nextCursor of this list. List again without one.';

export const invalidParams = (message: string): McpError => new McpError(ErrorCode.InvalidParams, message);

/** For a list that always fits one page, where any cursor is wrong. */
export function requireNoCursor(params: { cursor?: string } | undefined): void {
  if (params?.cursor) throw invalidParams(BAD_CURSOR);
}
