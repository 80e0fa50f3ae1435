import { fork } from 'node:child_process';
import { once } from 'node:events';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';

const HOST = new URL('host.mjs', import.meta.url);
const resting = [];

/** A client's transport to a server process that an earlier test has warmed up. */
export class WarmServer extends StdioServerTransport {
  constructor(command) {
    const child = resting.pop() ?? fork(HOST, { env: {}, execArgv: [], stdio: ['pipe', 'pipe', 'inherit', 'ipc'] });
    super(child.stdout, child.stdin);
    Object.assign(this, { child, pid: child.pid });
    this.ended = new Promise((resolve) => {
      this.onEnd = () => resolve(super.close());
      child.once('close', this.onEnd);
    });
    // A test may kill the server in the middle of a message.
    child.stdin.removeAllListeners('error').on('error', () => {});
    child.stdout.resume();
    child.send(command);
  }

  /** Ends the process, as a client that goes away does. */
  async close() {
    this.child.stdin.end();
    await this.ended;
  }

  /** Leaves an idle process to the next test, and ends any other. */
  async release() {
    const { child } = this;
    child.send('rest', () => {});
    const answer = await Promise.race([once(child, 'message'), this.ended]);
    if (!answer?.[0] || child.stdin.writableEnded) return this.close();
    child.off('close', this.onEnd);
    await super.close();
    resting.push(child);
  }
}
