import { basename } from 'node:path';
import { setFrontMatterValues } from '../../files/front-matter.js';
import type { Json } from '../../plan/json.js';
import type { Encoded } from '../../store/changes.js';
import { type Documents, FILE_NAMES, KINDS } from '../../store/control-files.js';
import { readTemplate } from '../../store/package.js';
import type { Project } from './project.js';

/** The templates for whichever of the three files are missing, with `rules` set in a new SPEC.md. */
export function missingFiles(project: Project, documents: Documents, rules: Record<string, Json> = {}): Encoded {
  const encoded: Encoded = {};
  for (const kind of KINDS.filter((each) => !documents[each])) {
    const template = readTemplate(FILE_NAMES[kind]);
    const text =
      kind === 'spec'
        ? setFrontMatterValues('SPEC.md', template, { name: basename(project.root), ...rules })
        : template;
    encoded[kind] = Buffer.from(text).toString('base64');
  }
  return encoded;
}
