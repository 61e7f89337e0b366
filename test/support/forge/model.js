// The repository, its issues and its pull requests, as objects with the field names of GitHub's GraphQL schema.
import { fail, unmodelled } from './graphql.js';

export const HOST = 'github.localhost';
export const now = () => new Date().toISOString().replace(/\.\d+/, '');
export const refuse = (message) => fail('UNPROCESSABLE', message);

// A check's state as a commit status would say it, and that of several.
export const verdict = ({ state, conclusion }) =>
  state ?? (conclusion ? (['SUCCESS', 'NEUTRAL', 'SKIPPED'].includes(conclusion) ? 'SUCCESS' : 'FAILURE') : 'PENDING');
export const overall = (checks) =>
  ['ERROR', 'FAILURE', 'PENDING'].find((state) => checks.map(verdict).includes(state)) ?? 'SUCCESS';

export function createModel(store, { owner, name, viewer, defaultBranch }) {
  const [nodes, users, repositories, commits] = [new Map(), new Map(), new Map(), new Map()];
  const [issues, pulls, runs] = [[], [], []];
  const rules = { requiredChecks: [], requiredReviews: 0, upToDate: false };
  const once = (map, key, make) => map.get(key) ?? map.set(key, make()).get(key);

  function node(__typename, ...parts) {
    const databaseId = 1000 + nodes.size;
    const object = {
      __typename,
      id: `${__typename}_${databaseId}`,
      databaseId,
      fullDatabaseId: String(databaseId),
      createdAt: now(),
      updatedAt: now(),
    };
    for (const part of parts) Object.defineProperties(object, Object.getOwnPropertyDescriptors(part)); // keeps getters
    if ('body' in object) object.bodyText = () => object.body;
    nodes.set(object.id, object);
    return object;
  }
  const user = (login) =>
    once(users, login, () =>
      node(login.endsWith('[bot]') ? 'Bot' : 'User', {
        login: login.replace('[bot]', ''),
        name: login,
        url: `http://${HOST}/${login}`,
      }),
    );
  const writing = ({ body = '', author = 'reviewer', association = 'MEMBER' }) => ({
    body,
    author: user(author),
    authorAssociation: association,
    viewerDidAuthor: author === viewer,
    authorCanPushToRepository: () => ['WRITE', 'ADMIN'].includes(repository.permissions[author]),
    repository,
  });
  const find = (list, wanted, type = 'PullRequest') =>
    list.find(({ number }) => number === (wanted.number ?? wanted)) ??
    fail('NOT_FOUND', `Could not resolve to a ${type} with the number of ${wanted.number}.`);

  const repositoryOf = (login) =>
    once(repositories, login, () => {
      store.create(login, defaultBranch);
      const isFork = login !== owner;
      const [ownIssues, ownPulls] = isFork ? [[], []] : [issues, pulls];
      const self = node('Repository', {
        name,
        nameWithOwner: `${login}/${name}`,
        owner: user(login),
        url: `http://${HOST}/${login}/${name}`,
        sshUrl: `git@${HOST}:${login}/${name}.git`,
        isFork,
        parent: isFork ? repository : null,
        visibility: 'PUBLIC',
        hasIssuesEnabled: !isFork,
        branches: store.branches(login),
        viewerPermission: [owner, viewer].includes(login) ? 'WRITE' : 'READ',
        viewerDefaultMergeMethod: 'MERGE',
        mergeCommitAllowed: true,
        squashMergeAllowed: true,
        rebaseMergeAllowed: true,
        issues: ownIssues,
        pullRequests: ownPulls,
        issue: (args) => find(ownIssues, args, 'Issue'),
        pullRequest: (args) => find(ownPulls, args),
        issueOrPullRequest: (args) => find([...ownIssues, ...ownPulls], args, 'issue or pull request'),
        defaultBranchRef: () => ref(self, defaultBranch),
        ref: ({ qualifiedName }) => ref(self, qualifiedName.replace('refs/heads/', '')),
        isInOrganization: !isFork,
        permissions: {}, // By login.
        collaborators(args) {
          if (self.viewerPermission === 'READ')
            fail('FORBIDDEN', 'Must have push access to view repository collaborators.');
          const logins = Object.keys(self.permissions).filter((each) => !args.login || each === args.login);
          const edges = logins.map((each) => ({ permission: self.permissions[each] }));
          return { totalCount: edges.length, edges };
        },
        refs: () => unmodelled('Repository.refs'),
        object: ({ oid, expression }) =>
          commit(store.git(['rev-parse', '--verify', `${oid ?? expression}^{commit}`], { login })),
      });
      return self;
    });
  const repository = repositoryOf(owner);

  const ref = (home, branch) =>
    !home.branches.has(branch)
      ? null
      : {
          id: `Ref_${home.owner.login}:${branch}`,
          name: branch,
          prefix: 'refs/heads/',
          repository: home,
          target: commit(home.branches.get(branch)),
          associatedPullRequests: pulls.filter((pr) => pr.headRepository === home && pr.headRefName === branch),
          compare({ headRef }) {
            const [base, head] = [home.branches.get(branch), headOf(headRef).oid];
            return { aheadBy: store.range(base, head).length, behindBy: store.range(head, base).length };
          },
        };
  function headOf(label) {
    const [branch, login = owner] = label.split(':').reverse();
    return { branch, home: repositories.get(login), oid: repositories.get(login)?.branches.get(branch) };
  }

  // Checks belong to a commit, so a push leaves a pull request without any.
  const commit = (oid) =>
    once(commits, oid, () => {
      const [login, email, date, messageHeadline, messageBody] = store
        .ask('show', '-s', '--format=%an%x00%ae%x00%cI%x00%s%x00%b', oid)
        .split('\0');
      const author = { name: login, email, date };
      return node('Commit', {
        oid,
        abbreviatedOid: oid.slice(0, 7),
        url: `${repository.url}/commit/${oid}`,
        author,
        authors: [author],
        authoredDate: date,
        committedDate: date,
        messageHeadline,
        messageBody,
        message: `${messageHeadline}\n\n${messageBody}`.trim(),
        repository,
        checks: [],
        checkSuites: [],
        associatedPullRequests: () =>
          pulls.filter((pr) => pr.mergeCommit?.oid === oid || store.range(pr.baseRefOid, pr.headRefOid).includes(oid)),
        get statusCheckRollup() {
          const states = (type) =>
            this.checks
              .filter((check) => check.__typename === type)
              .map((check) => check.state ?? check.conclusion ?? check.status);
          const tally = (list) =>
            [...new Set(list)].map((state) => ({ state, count: list.filter((other) => other === state).length }));
          const [jobs, statuses] = [states('CheckRun'), states('StatusContext')];
          const counts = {
            checkRunCount: jobs.length,
            checkRunCountsByState: tally(jobs),
            statusContextCount: statuses.length,
            statusContextCountsByState: tally(statuses),
          };
          return this.checks.length
            ? {
                id: `Rollup_${oid}`,
                commit: this,
                state: overall(this.checks),
                contexts: Object.assign([...this.checks], { counts }),
              }
            : null;
        },
      });
    });

  function topic(path, { title, labels = [], assignees = [], author = viewer, ...text }) {
    const number = issues.length + pulls.length + 1;
    return {
      ...writing({ author, ...text }),
      get closed() {
        return this.state !== 'OPEN';
      },
      number,
      title,
      url: `${repository.url}/${path}/${number}`,
      state: 'OPEN',
      comments: [],
      labels: labels.map((label) => ({ id: `Label_${label}`, name: label, color: 'ededed' })),
      assignees: assignees.map(user),
    };
  }

  function openPullRequest({ head, base = defaultBranch, draft = false, ...fields }) {
    const { branch, home, oid } = headOf(head);
    const baseOid = repository.branches.get(base);
    if (!oid || !baseOid)
      refuse(`${oid ? 'Base' : 'Head'} sha can't be blank, ${oid ? 'Base' : 'Head'} ref must be a branch`);
    if (!store.range(baseOid, oid).length) refuse(`No commits between ${base} and ${branch}`);
    if (ref(home, branch).associatedPullRequests.some((pr) => !pr.closed && pr.baseRefName === base))
      refuse(`A pull request already exists for ${home.owner.login}:${branch}.`);
    const latest = (reviews) => [...new Map(reviews.map((review) => [review.author, review])).values()];
    const files = () => store.files(pr.baseRefOid, pr.headRefOid);
    const pr = node('PullRequest', topic('pull', fields), {
      isDraft: draft,
      baseRefName: base,
      headRefName: branch,
      baseRepository: repository,
      headRepository: home,
      headRepositoryOwner: home.owner,
      isCrossRepository: home !== repository,
      reviews: [],
      reviewThreads: [],
      computing: false,
      files,
      timelineItems: () => unmodelled('PullRequest.timelineItems'),
      baseRef: () => ref(repository, pr.baseRefName),
      headRef: () => ref(home, branch),
      commits: () =>
        store.range(pr.baseRefOid, pr.headRefOid).map((id) => ({ id: `${pr.id}:${id}`, commit: commit(id) })),
      changedFiles: () => files().length,
      additions: () => files().reduce((sum, file) => sum + file.additions, 0),
      deletions: () => files().reduce((sum, file) => sum + file.deletions, 0),
      get merged() {
        return pr.state === 'MERGED';
      },
      get statusCheckRollup() {
        return commit(pr.headRefOid).statusCheckRollup;
      },
      get latestReviews() {
        return latest(pr.reviews);
      },
      get latestOpinionatedReviews() {
        return latest(pr.reviews.filter(({ state }) => state !== 'COMMENTED'));
      },
      get closingIssuesReferences() {
        return issues.filter(({ number }) =>
          new RegExp(`\\b(close[sd]?|fix(e[sd])?|resolve[sd]?):? #${number}\\b`, 'i').test(pr.body),
        );
      },
      get reviewDecision() {
        const states = pr.latestOpinionatedReviews.map(({ state }) => state);
        if (states.includes('CHANGES_REQUESTED')) return 'CHANGES_REQUESTED';
        if (states.length < rules.requiredReviews) return 'REVIEW_REQUIRED';
        return states.length ? 'APPROVED' : null;
      },
      get mergeable() {
        if (pr.computing || pr.merged) return 'UNKNOWN';
        return store.mergedTree(pr.baseRefOid, pr.headRefOid) ? 'MERGEABLE' : 'CONFLICTING';
      },
      get mergeStateStatus() {
        const { checks } = commit(pr.headRefOid);
        const passed = (required) => checks.some((check) => check.name === required && verdict(check) === 'SUCCESS');
        if (pr.mergeable !== 'MERGEABLE') return pr.mergeable === 'UNKNOWN' ? 'UNKNOWN' : 'DIRTY';
        if (rules.upToDate && store.range(pr.headRefOid, pr.baseRefOid).length) return 'BEHIND';
        if (!rules.requiredChecks.every(passed) || (rules.requiredReviews && pr.reviewDecision !== 'APPROVED'))
          return 'BLOCKED';
        return overall(checks) === 'SUCCESS' ? 'CLEAN' : 'UNSTABLE';
      },
    });
    pulls.push(pr);
    sync();
    return pr;
  }

  // Brings the open pull requests up to date with the branches. Deleting a branch closes its pull request.
  function sync() {
    for (const [login, home] of repositories) home.branches = store.branches(login);
    for (const pr of pulls.filter(({ closed }) => !closed)) {
      const [baseRefOid, headRefOid] = [
        repository.branches.get(pr.baseRefName),
        pr.headRepository.branches.get(pr.headRefName),
      ];
      if (!baseRefOid || !headRefOid) Object.assign(pr, { state: 'CLOSED', closedAt: now(), updatedAt: now() });
      else if (headRefOid === pr.headRefOid) pr.baseRefOid = baseRefOid;
      else {
        Object.assign(pr, { baseRefOid, headRefOid, updatedAt: now() });
        store.git(['update-ref', `refs/pull/${pr.number}/head`, headRefOid]);
      }
    }
  }

  return {
    store,
    viewer,
    defaultBranch,
    nodes,
    repository,
    repositories,
    issues,
    pulls,
    runs,
    rules,
    node,
    user,
    writing,
    find,
    repositoryOf,
    commit,
    topic,
    openPullRequest,
    sync,
  };
}
