export { withControlsOf } from './control-copies.js';
