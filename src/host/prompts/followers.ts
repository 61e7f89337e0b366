import type { Host } from '../host.ts';

export const promptFollowers: ((host: Host) => void)[] = [];
