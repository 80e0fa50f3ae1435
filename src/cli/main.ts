import { addServe } from './commands/serve.js';
import { createProgram, namesNoCommand, runProgram } from './program.js';

async function main(): Promise<void> {
  const program = createProgram();
  // A client is waiting for the server's first reply, so it does not load the other commands.
  if (process.argv[2] === 'serve') addServe(program);
  else (await import('./commands/index.js')).addCommands(program);
  const args = process.argv.slice(2);
  await runProgram(program, process.argv.toSpliced(2, 0, ...(namesNoCommand(program, args) ? ['status'] : [])));
}

void main();
