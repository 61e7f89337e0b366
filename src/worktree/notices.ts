import { EventEmitter } from 'node:events';

/** What happens outside any job, and so has no result to go in. The user is told of a `warning`. */
export const notices = new EventEmitter<{ warning: [string]; log: [string] }>();
