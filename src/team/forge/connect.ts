import type { Project } from '../../engine/project.js';
import { addressOf } from './address.js';
import { Forge } from './forge.js';
import { gitea } from './gitea.js';
import { github } from './github.js';

const DIALECTS = { gitea, github };

export async function connect(project: Project, remote: string, kind: keyof typeof DIALECTS): Promise<Forge> {
  return new Forge(DIALECTS[kind](await addressOf(project.checkout, remote), project.stopping.signal));
}
