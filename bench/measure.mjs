import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export const median = (samples) => samples.toSorted((a, b) => a - b)[Math.floor(samples.length / 2)];

/** The median milliseconds of each contender. They take turns, so that the machine's moods fall on all alike. */
export async function race(contenders, { rounds, warmUp = 3 }) {
  const samples = contenders.map(() => []);
  for (let round = 0; round < warmUp + rounds; round++) {
    for (const [index, run] of contenders.entries()) {
      const took = await run(round);
      if (round >= warmUp) samples[index].push(took);
    }
  }
  return samples.map(median);
}

export async function connect(server) {
  const transport = new StdioClientTransport({ ...server, stderr: 'ignore', maxBufferSize: 2 ** 27 });
  const client = new Client({ name: 'bench', version: '1.0.0' });
  await client.connect(transport);
  async function call(name, args = {}) {
    const result = await client.callTool({ name, arguments: args }, undefined, { timeout: 600_000 });
    const text = result.content.map((part) => part.text).join('');
    if (result.isError) throw new Error(`${name}: ${text}`);
    return text;
  }
  return { call, pid: transport.pid, close: () => client.close() };
}

/** Milliseconds from spawning a server to its answer to `initialize`. */
export async function firstReply({ command, args, cwd, env }) {
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'bench', version: '1.0.0' } };
  const began = performance.now();
  const child = spawn(command, args, { cwd, env, stdio: ['pipe', 'pipe', 'ignore'] });
  const closed = once(child, 'close');
  child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'initialize', params })}\n`);
  const took = await new Promise((resolve, reject) => {
    child.stdout.on('data', (data) => String(data).includes('"result"') && resolve(performance.now() - began));
    closed.then(() => reject(new Error(`${command} ended without a reply`)));
  });
  child.stdin.end();
  child.kill();
  await closed;
  return took;
}

export const ms = (value) => `${value < 100 ? value.toFixed(1) : value.toFixed(0)} ms`;
export const times = (ratio) => `${ratio.toFixed(ratio < 10 ? 2 : 1)}x`;
