import type { Host } from '../host.ts';

export const resourceFollowers: ((host: Host) => void)[] = [];
