// What the host says about a forge's pull requests and issues.
import type { PushPreview } from './merging.ts';

/** What a card shows of a pull request, and what the CLI prints as JSON. */
export interface PullRequestSummary {
  number: number;
  url: string;
  /** Other people may have written it. It is one line, with no control characters. */
  title: string;
  state: 'open' | 'draft' | 'merged' | 'closed';
  checks: 'passing' | 'failing' | 'pending' | 'none';
  review: 'approved' | 'changes_requested' | 'required' | 'none';
  /** How many review threads are unresolved. */
  unresolved: number;
  /** It conflicts with the branch that it is to land on. */
  conflict: boolean;
  /** The commit that all this is about. */
  head: string;
  /** When the forge last changed it, in ISO 8601. */
  updatedAt: string;
  /** The forge has not confirmed this lately, so it may be out of date. */
  stale: boolean;
}

export interface PullRequestView extends PullRequestSummary {
  /** A failed check or a request for changes that the user has not looked at, such as `#12: checks failed`. */
  news: string | null;
}

export interface PullRequestInfo extends PullRequestSummary {
  worktree: string;
}

/** What opening or updating a pull request would do, and the text that it starts from. */
export interface Proposal {
  /** Such as `acme/shop`. */
  repository: string;
  /** The branch of that repository that it is to land on. */
  base: string;
  push: PushPreview;
  /** The open pull request that would be updated. */
  existing: PullRequestSummary | null;
  title: string;
  body: string;
  /** For the commit of uncommitted work. If empty, the title serves. */
  message: string;
  /** What else the user may want to know first, in sentences. */
  notes: string[];
}

export const MERGE_METHODS = ['merge', 'squash', 'rebase'] as const;
export type MergeMethod = (typeof MERGE_METHODS)[number];

export interface PullRequestMergePreview {
  pr: PullRequestSummary;
  base: string;
  /** Those that the repository allows, the usual one first. */
  methods: MergeMethod[];
  /** Why it is refused unless the user insists, in sentences. */
  blockers: string[];
}

/** A prompt that is made of other people's text. It is sent only when the user asks. */
export interface QuotedPrompt {
  /** Empty if nothing is left to send. */
  text: string;
  /** The authors without write access whose text it leaves out. */
  leftOut: string[];
}

export interface Feedback extends QuotedPrompt {
  number: number;
  /** The agent that it is for. */
  pane: { id: string; name: string };
}

export interface IssueSummary {
  number: number;
  title: string;
  author: string;
}

export interface IssuePrompt extends QuotedPrompt {
  number: number;
  /** A name for its worktree. */
  name: string;
}
