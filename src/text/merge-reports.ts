// What came of a commit, a merge, an update or a fetch, in the sentences that the commands and the interface share.

import type { Committed, Fetched, Merged, Updated } from '../protocol/merging.ts';
import { counted } from './words.ts';

export function mergeSummary(name: string, { commit, into, source, files }: Merged): string {
  if (!commit) return `${into} already has all the work of ${name}.`;
  const caughtUp = source === into ? '' : `Fast-forwarded ${into} to ${source}. `;
  return `${caughtUp}Merged ${name} into ${into} as ${commit.slice(0, 7)}: ${counted(files, 'file')}.`;
}

export function updateSummary(name: string, { commit, source, rebased }: Updated): string {
  if (!commit) return `${name} is up to date with ${source}.`;
  return rebased ? `Rebased ${name} onto ${source}.` : `Updated ${name} from ${source}.`;
}

export const commitSummary = (name: string, { commit }: Committed): string =>
  commit ? `Committed the work of ${name} as ${commit.slice(0, 7)}.` : `${name} has nothing to commit.`;

export const fetchSummary = ({ upstream, moved, skipped, error }: Fetched): string =>
  error ?? skipped ?? (moved ? `Fetched new commits of ${upstream}.` : `${upstream} has nothing new.`);
