import { EventEmitter } from 'node:events';

/**
 * What happens outside any job, and so has no result to go in. The user is told of a `warning`, unless it is
 * `withdrawn` before anybody is there to hear it.
 */
export const notices = new EventEmitter<{ warning: [string]; withdrawn: [string]; log: [string] }>();
