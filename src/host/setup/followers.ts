import type { Host } from '../host.ts';
import { stopProjectCommands } from './project-command.ts';
import { loadTrust } from './trust.ts';

const stopCommandsWithHost = (host: Host) => host.lastTasks.push(() => stopProjectCommands(host));

export const setupFollowers: ((host: Host) => void)[] = [loadTrust, stopCommandsWithHost];
