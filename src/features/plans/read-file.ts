import { join } from 'node:path';
import { z } from 'zod';
import { decodeControlFile } from '../../files/control-text.js';
import { readControlFile } from '../../platform/disk/disk.js';
import { defineQuery } from '../define-operation.js';

export const CONTROL_FILES = {
  'SPEC.md': 'What to build, and the rules',
  'PLAN.md': 'The phases and their briefs',
  'AGENTS.md': 'How to work here, and the audit log',
};

export const readFile = defineQuery({
  name: 'read_file',
  description: 'The text of one of the three files in the root; empty when it does not exist.',
  input: z.strictObject({ name: z.enum(Object.keys(CONTROL_FILES)) }),
  async run({ name }, project) {
    const bytes = readControlFile(join(project.root, name));
    return { text: bytes ? decodeControlFile(name, bytes).text : '' };
  },
});
