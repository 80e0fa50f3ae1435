import type { Project } from '../../core/project.js';
import type { Attempt } from '../../core/store/state.js';
import { RootWorkspace } from './root.js';
import type { Workspace } from './workspace.js';
import { WorktreeWorkspace } from './worktree.js';

/** The version of `Workspace` that an attempt has. It holds no state of its own, so make it where it is needed. */
export function workspaceFor(project: Project, attempt: Attempt): Workspace {
  return attempt.worktree ? new WorktreeWorkspace(project, attempt) : new RootWorkspace(project, attempt);
}
