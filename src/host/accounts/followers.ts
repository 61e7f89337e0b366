import type { Host } from '../host.ts';

export const accountFollowers: ((host: Host) => void)[] = [];
