import type { Project } from '../engine/project.js';
import type { View } from '../engine/view.js';
import { Ledger } from './ledger.js';

export const undoneLandings = (project: Project, view: View) => Ledger.of(project, view).undone();
