import { expect, test } from 'vitest';
import { createProgram, loadCommands } from '../../../src/faces/cli/program.js';

async function commandsLoadedFor(word?: string): Promise<string[]> {
  const program = createProgram();
  (await loadCommands(word))(program);
  return program.commands.map((command) => command.name());
}

test('each command is listed with the file that declares it, and so loads no other', async () => {
  const all = await commandsLoadedFor();
  for (const name of all) {
    const loaded = await commandsLoadedFor(name);
    expect(loaded).toContain(name);
    expect(loaded.length, `commands loaded for ${name}`).toBeLessThan(all.length);
  }
});
