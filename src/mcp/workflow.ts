// What the handlers need. They load it on first use, so that the handshake does not wait for it.
export { inputSchemaOf } from '../workflow/call/arguments.js';
export { perform } from '../workflow/call/perform.js';
export { getPhase } from '../workflow/get-phase.js';
export { getProjectState } from '../workflow/get-project-state.js';
export { Project } from '../workflow/project/project.js';
export { CONTROL_FILES, readFile } from '../workflow/read-file.js';
export { TOOL_SETS } from '../workflow/tools.js';
