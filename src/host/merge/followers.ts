import type { Host } from '../host.ts';

export const mergeFollowers: ((host: Host) => void)[] = [];
