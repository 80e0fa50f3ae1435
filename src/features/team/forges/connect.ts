import type { Project } from '../../../core/project.js';
import type { ForgeName } from '../../../model/forges.js';
import { addressOf, type ForgeAddress } from './address.js';
import type { Forge } from './forge.js';
import { gitea } from './gitea.js';
import { github } from './github.js';

const ADAPTERS: Record<ForgeName, (address: ForgeAddress, stopping: AbortSignal) => Forge> = { gitea, github };

export async function connect(project: Project, remote: string, name: ForgeName): Promise<Forge> {
  return ADAPTERS[name](await addressOf(project.checkout, remote), project.stopping.signal);
}
