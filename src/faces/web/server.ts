import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import type { Caller } from '../../core/call.js';
import { asRefusal, type Operation, perform } from '../../core/operation.js';
import type { Project } from '../../core/project.js';
import { Refusal } from '../../model/refusal.js';
import { packageRoot } from '../../platform/own-package.js';
import { ACTIONS, READS } from './routes.js';

const BODY_BYTES = 64 * 1024;

const SECURITY_HEADERS = {
  'content-security-policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'cross-origin-resource-policy': 'same-origin',
  'cross-origin-opener-policy': 'same-origin',
  'cache-control': 'no-store',
};

/** A request that is turned away before it reaches an operation. */
class Rejection extends Refusal {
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
function admit({ headers, socket, url: path = '' }: IncomingMessage, token: string): URL {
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

async function readJson(request: IncomingMessage): Promise<unknown> {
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

const HOST = '127.0.0.1';

type Content = { type: string; body: string };
type HttpReply = Content & { status: number };

const routesOf = (method: string, operations: Record<string, Operation>): [string, Operation][] =>
  Object.entries(operations).map(([name, operation]) => [`${method} /api/${name}`, operation]);
const ROUTES = new Map([...routesOf('GET', READS), ...routesOf('POST', ACTIONS)]);

/** The page's files by path. They are read once, so no request ever names a file on disk. */
function loadAssets(token: string, { via }: Caller): Map<string, Content> {
  const read = (name: string): string => readFileSync(join(packageRoot(), 'dist', 'page', name), 'utf8');
  const page = read('index.html').replaceAll('%TOKEN%', token).replace('%VIA%', via);
  return new Map([
    ['/', { type: 'text/html', body: page }],
    ['/main.js', { type: 'text/javascript', body: read('main.js') }],
    ['/colours.js', { type: 'text/javascript', body: read('colours.js') }],
    ['/main.css', { type: 'text/css', body: read('main.css') }],
    ['/icon.svg', { type: 'image/svg+xml', body: read('icon.svg') }],
  ]);
}

function json(status: number, value: unknown): HttpReply {
  return { status, type: 'application/json', body: JSON.stringify(value) };
}

function failure(error: unknown, request: IncomingMessage): HttpReply {
  const refusal = asRefusal(error);
  const status = refusal instanceof Rejection ? refusal.status : 500;
  if (request.url?.startsWith('/api/')) return json(status, refusal);
  return { status, type: 'text/plain', body: `${refusal.message}\n${refusal.hint}\n` };
}

/** The page asks again and again; an answer that it already has costs it nothing. */
function send(request: IncomingMessage, response: ServerResponse, { status, type, body }: HttpReply): void {
  const etag = `"${createHash('sha1').update(body).digest('base64url')}"`;
  const unchanged = status === 200 && request.method === 'GET' && request.headers['if-none-match'] === etag;
  response.writeHead(unchanged ? 304 : status, {
    ...SECURITY_HEADERS,
    'content-type': `${type}; charset=utf-8`,
    etag,
    // What is left of a body that was not read must not be taken for the next request.
    ...(!request.complete && { connection: 'close' }),
  });
  response.end(unchanged ? undefined : body);
}

function portRefusal({ code, message }: NodeJS.ErrnoException, port: number): Refusal {
  const why = code === 'EADDRINUSE' ? 'is in use by another program' : `cannot be opened (${code ?? message})`;
  return new Refusal('INVALID_ARGUMENT', `Port ${port} ${why}.`, 'Choose another, or leave out --port for a free one.');
}

/** Serves the page on the loopback address. Decisions made there are recorded as the caller's. */
export async function serveDashboard(project: Project, caller: Caller, wantedPort: number) {
  const token = randomBytes(24).toString('hex');
  const assets = loadAssets(token, caller);

  async function answer(request: IncomingMessage): Promise<HttpReply> {
    const { pathname, searchParams } = admit(request, token);
    const asset = request.method === 'GET' || request.method === 'HEAD' ? assets.get(pathname) : undefined;
    if (asset) return { status: 200, ...asset };
    const operation = ROUTES.get(`${request.method} ${pathname}`);
    if (!operation) throw new Rejection(404, 'There is no such page or action.');
    const args = request.method === 'GET' ? Object.fromEntries(searchParams) : await readJson(request);
    const outcome = await perform(operation, args, () => project, caller);
    return outcome.ok ? json(200, { warnings: outcome.warnings, ...outcome.reply }) : json(422, outcome.json);
  }

  const server = createServer({ requestTimeout: 30_000 }, (request, response) => {
    const answered = answer(request).catch((error: unknown) => failure(error, request));
    project.track(answered.then((result) => send(request, response, result)));
  });
  await once(server.listen(wantedPort, HOST), 'listening').catch((error: NodeJS.ErrnoException) => {
    throw portRefusal(error, wantedPort);
  });
  // A large plan is parsed while the person is still on the way to the page.
  project.track(setImmediate().then(() => perform(READS.board, {}, () => project, caller)));
  const { port } = server.address() as AddressInfo;
  return {
    url: `http://${HOST}:${port}/?token=${token}`,
    port,
    /** Resolves once the requests under way have been answered. */
    async close() {
      server.close();
      await project.idle();
      server.closeAllConnections();
    },
  };
}
