import type { Host } from '../host.ts';

export const restoreFollowers: ((host: Host) => void)[] = [];
