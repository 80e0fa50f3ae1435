import { homedir } from 'node:os';
import { join } from 'node:path';

/** A folder in the person's home, unless `variable` names another. */
export function homeFolder(usual: string, variable = ''): string {
  return process.env[variable] || join(homedir(), usual);
}
