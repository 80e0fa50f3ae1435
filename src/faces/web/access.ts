// Who may use the dashboard: the checks on each request, and the headers on each answer.

import { timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { Refusal } from '../../model/refusal.js';

const BODY_BYTES = 64 * 1024;

export const SECURITY_HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'cross-origin-resource-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'cache-control': 'no-store',
};

/** A request that is turned away before it reaches an operation. */
export class Rejection extends Refusal {
  constructor(
    readonly status: number,
    message: string,
    hint = 'Open the whole address that phaseline ui printed. It changes each time the command starts.',
  ) {
    super(status === 413 ? 'LIMIT_EXCEEDED' : 'INVALID_ARGUMENT', message, hint);
  }
}

/**
 * The URL of a request that comes from our own page. Any site open in the browser can send requests to this port:
 * Host stops one that points its own name here, Origin one that does not, and the token other users of the machine.
 */
export function admit({ headers, socket, url: path = '' }: IncomingMessage, token: string): URL {
  const origin = `http://${headers.host?.toLowerCase()}`;
  const ours = ['127.0.0.1', 'localhost'].map((name) => new URL(`http://${name}:${socket.localPort}`).origin);
  if (!ours.includes(origin)) throw new Rejection(403, 'The request names another host.');
  if (headers.origin !== undefined && headers.origin !== origin)
    throw new Rejection(403, 'The request comes from another site.');
  if (!path.startsWith('/')) throw new Rejection(400, 'The request has no path.');
  const url = new URL(origin + path);
  const [given, wanted] = [Buffer.from(url.searchParams.get('token') ?? ''), Buffer.from(token)];
  if (given.length !== wanted.length || !timingSafeEqual(given, wanted))
    throw new Rejection(401, 'The token is missing or wrong.');
  url.searchParams.delete('token');
  return url;
}

export async function readJson(request: IncomingMessage): Promise<unknown> {
  const hint = 'Send the arguments as one JSON object, with the type application/json.';
  if (!/^application\/json\b/i.test(request.headers['content-type'] ?? ''))
    throw new Rejection(415, 'The body is not marked as JSON.', hint);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > BODY_BYTES) throw new Rejection(413, 'The request is over 64 KB.', 'Shorten the note.');
    chunks.push(chunk);
  }
  try {
    return JSON.parse(String(Buffer.concat(chunks)));
  } catch {
    throw new Rejection(400, 'The body is not valid JSON.', hint);
  }
}
