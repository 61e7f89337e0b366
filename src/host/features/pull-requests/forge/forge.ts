// All that canopy asks of a forge. GitHub is the one implementation; nothing outside this folder knows its API.
import type { IssueSummary, MergeMethod, PullRequestSummary } from '../../../../protocol/pull-requests.ts';
import { UserError } from '../../../../store/errors.ts';

/** A repository on a forge. */
export interface Address {
  host: string;
  owner: string;
  name: string;
}

export interface PullRequest extends Omit<PullRequestSummary, 'stale'> {
  /** The forge's own id for it. */
  id: string;
  base: string;
  branch: string;
  /** Who owns the repository that holds its branch. Null if that has been deleted. */
  headOwner: string | null;
  fromFork: boolean;
  closedAt: string | null;
  /** Identifies the standing requests for changes, so that a new one can be told from one that is known. */
  changeRequests: string[];
  /** With over a page of threads, where the later pages start. Passing them back saves a request for each. */
  pages: string[];
}

/** Finds a branch's pull requests, or one by its number. */
export type Search = ({ branch: string } | { number: number }) & {
  known?: Pick<PullRequest, 'id' | 'pages'> | undefined;
};

export interface Repository extends Address {
  id: string;
  viewer: string;
  canPush: boolean;
  defaultBranch: string | null;
  /** Whether it has the branch that was asked about. */
  hasBranch: boolean;
  methods: MergeMethod[];
}

/** Text by somebody else. */
export interface Post {
  author: string;
  /** The author is the user, or has write access. */
  trusted: boolean;
  body: string;
}

export interface Thread {
  path: string;
  side: 'old' | 'new';
  /** Where it is in the head, unless that has changed its lines. Line 0 is the whole file. */
  lines: { start: number; end: number } | null;
  /** Where it was written. */
  origin: { commit: string | undefined; start: number; end: number };
  posts: Post[];
  /** How many more replies it has. */
  more: number;
}

export interface FailedCheck {
  name: string;
  url: string | null;
  /** What the check itself says of the failure. */
  summary: string;
  /** For `log`, if the forge has one. */
  job: number | null;
}

export interface Issue {
  title: string;
  url: string;
  open: boolean;
  /** Its own text, and then the comments. */
  posts: [Post, ...Post[]];
  more: number;
}

export interface Forge {
  repository(branch: string): Promise<Repository>;
  /** Answers each search with its matches, latest first. It takes one request. */
  find(searches: Search[]): Promise<{ viewer: string; found: PullRequest[][] }>;
  list(kind: 'issues' | 'pullRequests'): Promise<IssueSummary[]>;
  issue(number: number): Promise<Issue>;
  body(number: number): Promise<string>;
  /** The unresolved threads. */
  threads(number: number): Promise<Thread[]>;
  objections(number: number): Promise<{ checks: FailedCheck[]; changeRequests: Post[] }>;
  /** The end of a job's log, up to its last error. */
  log(job: number): Promise<string>;
  /** Returns the new pull request's number. */
  create(
    repository: Repository,
    fields: { base: string; headOwner: string; branch: string; title: string; body: string; draft: boolean },
  ): Promise<number>;
  edit(
    pr: PullRequest,
    fields: { title?: string | undefined; body?: string | undefined; draft?: boolean | undefined },
  ): Promise<void>;
  /** The forge refuses unless `pr.head` is still the head. */
  merge(pr: PullRequest, method: MergeMethod): Promise<void>;
  /** The ref under which git finds a pull request's head. */
  headRef(number: number): Promise<string>;
}

/** `absent`: there is no forge to ask until the user changes something. `retryAt` is the end of a rate limit. */
export interface Trouble {
  absent?: boolean;
  retryAt?: number;
}

export class ForgeError extends UserError {
  constructor(
    message: string,
    readonly trouble: Trouble = {},
  ) {
    super(message);
  }
}
