// Node aborts when it runs out of memory, and many Linux systems then save a core dump. The host's would put every
// pane's environment on disk, and no new host could start until it was written.
import { readFileSync, writeFileSync } from 'node:fs';

const FILTER = '/proc/self/coredump_filter';

/** Leaves all memory out of the core dumps of this process and of those that it starts. */
export function keepMemoryOutOfCoreDumps(): void {
  try {
    // The next host inherits the empty filter, so the user's own is passed on with the environment.
    process.env.CANOPY_CORE_FILTER ??= `0x${readFileSync(FILTER, 'latin1').trim()}`;
    writeFileSync(FILTER, '0');
  } catch {
    // Only Linux has the filter. macOS saves no core dump unless it is set up to.
  }
}

/** Returns the shell command after which a program dumps core as it would outside canopy. */
export const restoreCoreDumps = (): string =>
  process.env.CANOPY_CORE_FILTER ? `echo ${Number(process.env.CANOPY_CORE_FILTER)} 2>/dev/null >${FILTER}` : ':';
