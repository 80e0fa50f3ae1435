import { createInterface } from 'node:readline';

/** Undefined on Ctrl-C or Ctrl-D. */
export function askLine(question: string, output: NodeJS.WriteStream = process.stdout): Promise<string | undefined> {
  const reader = createInterface({ input: process.stdin, output });
  return new Promise((resolve) => {
    reader.on('close', () => resolve(undefined));
    reader.question(question, (line) => {
      resolve(line.trim());
      reader.close();
    });
  });
}
