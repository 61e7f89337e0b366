import type { Host } from '../host.ts';

export const setupFollowers: ((host: Host) => void)[] = [];
