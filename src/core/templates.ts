import { basename } from 'node:path';
import { setFrontMatterValues } from '../files/front-matter/edit.js';
import type { Json } from '../model/json.js';
import { lineEndOf } from '../model/text/encoding.js';
import { readTemplate } from '../platform/own-package.js';
import type { Project } from './project.js';
import type { Encoded } from './store/changes.js';
import { CONTROL_KINDS, type Documents, FILE_NAMES } from './store/control-files.js';

/** Why a rule that the template lacks was written. */
const REASONS = {
  copy: 'Ignored files that the checks and each worktree get from this folder',
  commit_style: "phaseline's own commits pass commitlint",
};

/** Sets rules in a SPEC.md that has none of them yet. */
export function withNewRules(text: string, rules: Record<string, Json>): string {
  const explain = (spec: string, [key, reason]: [string, string]): string =>
    key in rules ? spec.replace(new RegExp(`^(?=${key}:)`, 'm'), `# ${reason}${lineEndOf(text)}`) : spec;
  return Object.entries(REASONS).reduce(explain, setFrontMatterValues('SPEC.md', text, rules));
}

/** The templates for whichever of the three files are missing, with `rules` set in a new SPEC.md. */
export function missingFiles(project: Project, documents: Documents, rules: Record<string, Json> = {}): Encoded {
  const encoded: Encoded = {};
  for (const kind of CONTROL_KINDS.filter((each) => !documents[each])) {
    const template = readTemplate(FILE_NAMES[kind]);
    const text = kind === 'spec' ? withNewRules(template, { name: basename(project.root), ...rules }) : template;
    encoded[kind] = Buffer.from(text).toString('base64');
  }
  return encoded;
}
