export { clipped } from './arguments.js';
