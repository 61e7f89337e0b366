// Decides whose text counts as that of somebody with write access.
import type { Post } from './forge.ts';
import { type GitHubApi, literal } from './github-api.ts';

export interface RawPost {
  body: string;
  author: { __typename: string; login: string } | null;
  authorAssociation: string;
  viewerDidAuthor: boolean;
}

export const POST = 'body author { __typename login } authorAssociation viewerDidAuthor';

const INSIDERS = ['OWNER', 'MEMBER', 'COLLABORATOR'];
const WRITING = ['WRITE', 'MAINTAIN', 'ADMIN'];

export const mayWrite = ({ authorAssociation }: Pick<RawPost, 'authorAssociation'>): boolean =>
  INSIDERS.includes(authorAssociation);

type Collaborators = { totalCount: number; edges: { permission: string }[] } | null;

/**
 * Returns the function that converts these posts. A member or a collaborator may be able only to read, so their
 * permissions are looked up. GitHub shows those only to a user who can push; for any other, the association decides.
 */
export async function postReader(api: GitHubApi, posts: RawPost[]): Promise<(raw: RawPost) => Post> {
  const people = posts.filter(({ author, viewerDidAuthor }) => author?.__typename === 'User' && !viewerDidAuthor);
  const logins = [...new Set(people.map(({ author }) => author?.login ?? ''))];
  const fields = logins.map(
    (login, index) => `person${index}: collaborators(login: ${literal(login)}, first: 1) { edges { permission } }`,
  );
  const { repository: answers } =
    logins.length > 0
      ? await api.query<Record<string, Collaborators>>(`all: collaborators { totalCount } ${fields.join('\n')}`)
      : { repository: undefined };
  const canWrite = (raw: RawPost) => {
    if (!answers?.all?.totalCount || raw.author?.__typename !== 'User') return mayWrite(raw);
    return WRITING.includes(answers[`person${logins.indexOf(raw.author.login)}`]?.edges[0]?.permission ?? '');
  };
  return (raw) => ({
    author: raw.author?.login ?? 'ghost',
    trusted: raw.viewerDidAuthor || canWrite(raw),
    body: raw.body,
  });
}
