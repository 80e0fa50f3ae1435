import { join } from 'node:path';

/** Only the script that cuts the network off says where the programs are. */
export function program(name) {
  if (!process.env.PHASELINE_FORGE_BIN) throw new Error('Run these tests with: npm run test:forge');
  return join(process.env.PHASELINE_FORGE_BIN, name);
}
