import type { Project } from '../engine/project.js';
import type { Attempt } from '../store/state.js';
import { workspaceFor } from './select.js';

export const agentVariables = (project: Project, attempt: Attempt) => workspaceFor(project, attempt).agentVariables();
