import type { Environment } from '../../../../panes/environment.ts';
import { visibleText } from '../../../../terminal/visible-text.ts';
import { type Address, ForgeError } from './forge.ts';
import { type GraphqlAnswer, graphql } from './gh.ts';
import type { Location } from './locate.ts';

/** A connection's page. A node is null if the user may not see it. */
export interface Page<Node> {
  totalCount: number;
  nodes: (Node | null)[];
  pageInfo: { hasNextPage: boolean; endCursor: string };
}

export const PAGE_INFO = 'totalCount pageInfo { hasNextPage endCursor }';

export const nodesOf = <Node>(page: Pick<Page<Node>, 'nodes'> | null | undefined): Node[] =>
  page?.nodes.filter((node) => node !== null) ?? [];

/** A string as a GraphQL literal, whose escapes are those of JSON. */
export const literal = (text: string | null): string => JSON.stringify(text);

/** The parents of the forks that have been asked about. */
const parents = new Map<string, Address>();

/** Requests about one repository. */
export class GitHubApi {
  /** The user's login, once a query has been answered. */
  viewer = '';
  private readonly key: string;

  constructor(
    readonly env: Environment,
    private readonly location: Location,
  ) {
    this.key = JSON.stringify([location.repository, location.orParent]);
  }

  get address(): Address {
    return parents.get(this.key) ?? this.location.repository;
  }

  /** Selects fields of the repository, and with `beside`, of the query's root. A field that fails is null. */
  async query<Fields>(fields: string, beside = ''): Promise<{ repository: Fields } & Record<string, unknown>> {
    const { host, owner, name } = this.address;
    type Parent = { parent: { name: string; owner: { login: string } } | null };
    const text = `query($owner: String!, $name: String!) { viewer { login }
      repository(owner: $owner, name: $name) { parent { name owner { login } } ${fields} } ${beside} }`;
    const answer = await graphql<{ viewer: { login: string }; repository: (Fields & Parent) | null }>(
      this.env,
      host,
      text,
      { owner, name },
    );
    const { repository, viewer } = answer.data ?? {};
    if (!repository || !viewer)
      throw this.refusal(
        answer,
        ` Check the remote, and that "gh auth status" names an account that can see ${owner}/${name}.`,
      );
    this.viewer = viewer.login;
    const { parent } = repository;
    if (parent && this.location.orParent && this.address === this.location.repository) {
      parents.set(this.key, { host, owner: parent.owner.login, name: parent.name });
    }
    if (this.address.owner !== owner) return this.query(fields, beside);
    // Anything else, such as a timeout at the server, would pass for "there is none".
    const expected = ['NOT_FOUND', 'FORBIDDEN', 'INSUFFICIENT_SCOPES', 'INVALID_CURSOR_ARGUMENTS'];
    if (answer.errors?.some(({ type = '' }) => !expected.includes(type)))
      throw this.refusal(answer, ' Try again later.');
    return { ...answer.data, repository };
  }

  async pullRequest<Fields>(number: number, fields: string): Promise<Fields> {
    const { repository } = await this.query<{ pullRequest: Fields | null }>(
      `pullRequest(number: ${number}) { ${fields} }`,
    );
    if (repository.pullRequest) return repository.pullRequest;
    throw new ForgeError(`${this.address.owner}/${this.address.name} has no pull request #${number}.`);
  }

  /** Runs a mutation on a pull request, and returns that pull request's number. */
  async mutate(name: string, input: object): Promise<number> {
    const type = `${name.charAt(0).toUpperCase()}${name.slice(1)}Input`;
    const text = `mutation($input: ${type}!) { done: ${name}(input: $input) { pullRequest { number } } }`;
    const answer = await graphql<{ done: { pullRequest: { number: number } | null } | null }>(
      this.env,
      this.address.host,
      text,
      { input },
    );
    const number = answer.data?.done?.pullRequest?.number;
    if (number === undefined || answer.errors?.length) throw this.refusal(answer);
    return number;
  }

  private refusal({ errors = [] }: GraphqlAnswer<unknown>, remedy = ''): ForgeError {
    const said = [...new Set(errors.map(({ message }) => message.replace(/\.$/, '')))].join('. ').slice(0, 400);
    return new ForgeError(`${this.address.host} refused: ${visibleText(said) || 'it gave no reason'}.${remedy}`);
  }
}
