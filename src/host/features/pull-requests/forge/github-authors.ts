// Decides whose text counts as that of somebody with write access.
import type { Post } from './forge.ts';
import { type GitHubApi, literal } from './github-api.ts';

export interface RawPost {
  body: string;
  author: { __typename: string; login: string } | null;
  authorAssociation: string;
  viewerDidAuthor: boolean;
  /** Only a review says this, for itself and for its comments. */
  authorCanPushToRepository?: boolean;
  pullRequestReview?: { authorCanPushToRepository: boolean } | null;
}

export const POST = 'body author { __typename login } authorAssociation viewerDidAuthor';
export const CAN_PUSH = 'authorCanPushToRepository';

const INSIDERS = ['OWNER', 'MEMBER', 'COLLABORATOR'];
const WRITING = ['WRITE', 'MAINTAIN', 'ADMIN'];

/** Good enough to colour a card. It is no proof, since a member or a collaborator may be able only to read. */
export const mayWrite = (raw: Pick<RawPost, 'authorAssociation' | 'authorCanPushToRepository'>): boolean =>
  raw.authorCanPushToRepository || INSIDERS.includes(raw.authorAssociation);

/** For a user who may not list permissions. A personal repository has no collaborator who can only read. */
function isProvenWriter(raw: RawPost, isInOrganization: boolean): boolean {
  const { authorAssociation: association } = raw;
  const canPush = (raw.pullRequestReview ?? raw).authorCanPushToRepository;
  return canPush || association === 'OWNER' || (association === 'COLLABORATOR' && !isInOrganization);
}

type Collaborators = { totalCount: number; edges: { permission: string }[] } | null;
type Answers = { isInOrganization: boolean; all: Collaborators } & Record<`person${number}`, Collaborators>;

/** Returns the function that converts these posts. GitHub lists permissions only for a user who can push. */
export async function postReader(api: GitHubApi, posts: RawPost[]): Promise<(raw: RawPost) => Post> {
  const isOtherPerson = ({ author, viewerDidAuthor }: RawPost) => author?.__typename === 'User' && !viewerDidAuthor;
  const logins = [...new Set(posts.filter(isOtherPerson).map(({ author }) => author?.login ?? ''))];
  const fields = logins.map(
    (login, index) => `person${index}: collaborators(login: ${literal(login)}, first: 1) { edges { permission } }`,
  );
  const { repository: answers } =
    logins.length > 0
      ? await api.query<Answers>(`isInOrganization all: collaborators { totalCount } ${fields.join('\n')}`)
      : { repository: undefined };
  const canWrite = (raw: RawPost) => {
    if (!answers?.all || !isOtherPerson(raw)) return isProvenWriter(raw, answers?.isInOrganization ?? true);
    // A forge that lists nobody, not even the user, keeps no permissions apart from the association.
    if (answers.all.totalCount === 0) return mayWrite(raw);
    return WRITING.includes(answers[`person${logins.indexOf(raw.author?.login ?? '')}`]?.edges[0]?.permission ?? '');
  };
  return (raw) => ({
    author: raw.author?.login ?? 'ghost',
    trusted: raw.viewerDidAuthor || canWrite(raw),
    body: raw.body,
  });
}
