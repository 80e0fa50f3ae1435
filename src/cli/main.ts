import { addServe } from './commands/serve.js';
import { createProgram, runProgram } from './program.js';

const program = createProgram();
// A client is waiting for the server's first reply, so it does not load the other commands.
if (process.argv[2] === 'serve') addServe(program);
else (await import('./commands/index.js')).addCommands(program);
await runProgram(program, process.argv);
