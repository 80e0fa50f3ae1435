export { pathsOf } from './workspace.js';
