// How the CLI and the interface word a pull request's status.
import type { PullRequestSummary } from '../protocol/pull-requests.ts';
import { counted, someOf } from './words.ts';

const REVIEW_WORDS = {
  approved: 'approved',
  changes_requested: 'changes requested',
  required: 'review required',
  none: '',
};

/** Such as `checks failing, changes requested, 2 unresolved threads`. */
export function statusWords({ checks, review, unresolved, conflict }: PullRequestSummary): string {
  const parts = [
    checks === 'none' ? 'no checks' : `checks ${checks}`,
    REVIEW_WORDS[review],
    unresolved > 0 && counted(unresolved, 'unresolved thread'),
    conflict && 'conflict',
  ];
  return parts.filter(Boolean).join(', ');
}

export const leftOutNote = (authors: string[]): string =>
  `Left out, for want of write access: text by ${someOf(authors)}.`;

/** Whether it has anything to hand to the agent. */
export function hasFeedback(pr: PullRequestSummary | null | undefined): boolean {
  if (pr?.state !== 'open' && pr?.state !== 'draft') return false;
  return pr.checks === 'failing' || pr.review === 'changes_requested' || pr.unresolved > 0;
}
