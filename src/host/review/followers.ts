import type { Host } from '../host.ts';

export const reviewFollowers: ((host: Host) => void)[] = [];
