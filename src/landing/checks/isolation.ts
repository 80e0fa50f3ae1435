export { Isolation } from '../../workspace/isolation.js';
