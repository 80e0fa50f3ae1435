// Loaded into the release while it is recorded: a made-up host name, and on request a crash in the middle of a write.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import os from 'node:os';
import { MACHINE } from './snapshot.mjs';

os.hostname = () => MACHINE;
const { renameSync } = fs;
fs.renameSync = (from, to) => {
  if (to === process.env.DIE_BEFORE_REPLACING) process.kill(process.pid, 'SIGKILL');
  renameSync(from, to);
};
syncBuiltinESMExports();
