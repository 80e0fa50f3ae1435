// What the handlers need. They load it on first use, so that the handshake does not wait for it.
export { inputSchemaOf } from '../engine/arguments.js';
export { perform } from '../engine/perform.js';
export { Project } from '../engine/project.js';
export { fitReply } from '../engine/reply-size.js';
export { report } from '../operations/audit/report.js';
export { reportAsMarkdown } from '../operations/audit/report-page.js';
export { getPhase } from '../operations/phase/get-phase.js';
export { getProjectState } from '../operations/plan/get-project-state.js';
export { CONTROL_FILES, readFile } from '../operations/plan/read-file.js';
export { TOOL_SETS } from '../operations/tools.js';
