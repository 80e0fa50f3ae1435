import { describe, expect, it } from 'vitest';
import { Repo } from '../../support/repo.js';

describe('the history tools', () => {
  it('are among the core tools, whose list stays under 8 KB', async () => {
    const agent = await Repo.create().agent({ args: ['--tools', 'core'] });
    const list = await agent.client.listTools();
    expect(list.tools.map(({ name }) => name)).toEqual(expect.arrayContaining(['get_history', 'checkpoint', 'rewind']));
    expect(Buffer.byteLength(JSON.stringify(list))).toBeLessThan(8000);
  });
});
