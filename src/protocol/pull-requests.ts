// What the host says about a forge's pull requests and issues.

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
  /** The forge has not confirmed this lately, so it may be out of date. */
  stale: boolean;
}

export interface PullRequestView extends PullRequestSummary {
  /** A failed check or a request for changes that the user has not looked at, such as `#12: checks failed`. */
  news: string | null;
}
