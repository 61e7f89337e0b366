// What canopy needs of a machine, this one or another.

export const OLDEST_NODE = '20';
export const OLDEST_GIT = '2.30';
/** This is the first version with `merge-tree --write-tree`. */
export const GIT_FOR_MERGING = '2.38';

export const isOlder = (version: string, than: string): boolean =>
  version.localeCompare(than, 'en', { numeric: true }) < 0;
