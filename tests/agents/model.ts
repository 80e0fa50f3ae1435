import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readText } from 'node:stream/consumers';
import { PROTOCOLS } from './wire.js';

/**
 * A model on loopback that plays its `steps`, one for each turn of an agent: `{ text }`, a tool call `{ name, input }`, or
 * an error `{ status, message }`, which stands until the script is replaced. A text with an `answer` gives way to
 * that where the program asks for structured output.
 */
export async function startModel(host = '127.0.0.1') {
  const model = { steps: [], requests: [], url: '', close: () => {} };
  const server = createServer(async (incoming, response) => {
    const body = await readText(incoming);
    const send = (status, json, headers) =>
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(json));
    const protocol = PROTOCOLS.find(({ path }) => path.test(incoming.url));
    if (!protocol || incoming.method !== 'POST') return send(404, {});
    const request = JSON.parse(body);
    const tools = protocol.tools(request);
    if (tools.length > 0) model.requests.push({ body, tools, model: request.model ?? incoming.url });
    const { status, message = `Scripted ${status}`, headers } = model.steps[0] ?? {};
    if (status) return send(status, protocol.error(status, message), headers);
    // A request that offers no tools is the program's own, as for a title.
    const step = (tools.length > 0 && model.steps.shift()) || { text: 'Nothing more.' };
    const events = protocol.events((step.answer && protocol.structured?.(step.answer, request)) || step, request);
    if (incoming.url.includes(':generateContent')) return send(200, events[0]);
    const stream = events.map(
      (event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
    );
    response.writeHead(200, { 'content-type': 'text/event-stream' }).end(stream.join(''));
  });
  await once(server.listen(0, host), 'listening');
  model.url = `http://${host}:${server.address().port}`;
  model.close = () => server.close().closeAllConnections();
  return model;
}
