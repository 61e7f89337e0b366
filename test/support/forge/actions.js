// What people and CI do to the repository. Tests call these, and so do the mutations. `pr` is an object or a number.
import { now, refuse } from './model.js';

export function createActions({
  store,
  viewer,
  defaultBranch,
  nodes,
  repository,
  issues,
  pulls,
  runs,
  rules,
  node,
  user,
  writing,
  find,
  ...model
}) {
  const owner = repository.owner.login;
  const pull = (pr) => find(pulls, pr);
  const isRequired = (name) => () => rules.requiredChecks.includes(name);

  function post(item, list, type, anchor, text, fields = {}) {
    const entry = node(type, writing(text), fields);
    list.push(Object.assign(entry, { url: `${item.url}#${anchor}${entry.databaseId}` }));
    item.updatedAt = now();
    return entry;
  }

  function putCheck({ checks }, check) {
    const index = checks.findIndex(({ name }) => name === check.name);
    checks[index < 0 ? checks.length : index] = check;
    return check;
  }

  // A commit has one run of one workflow, "CI".
  function startRun(pr, commit) {
    const suite = node('CheckSuite', { commit, checkRuns: () => commit.checks.filter((check) => check.checkSuite) });
    const run = node('WorkflowRun', {
      pr,
      checkSuite: suite,
      event: 'pull_request',
      workflow: { id: 'Workflow_1', databaseId: 1, name: 'CI' },
    });
    suite.workflowRun = Object.assign(run, { url: `${repository.url}/actions/runs/${run.databaseId}` });
    runs.push(run);
    commit.checkSuites.push(suite);
    return suite;
  }

  const actions = {
    addFork: (login) => `${model.repositoryOf(login).url}.git`,

    addIssue({ comments = [], ...fields }) {
      const issue = node('Issue', model.topic('issues', fields));
      issues.push(issue);
      for (const comment of comments)
        actions.addComment(issue, typeof comment === 'string' ? { body: comment } : comment);
      return issue;
    },

    // Somebody else's push: a commit on `branch`, which starts from `from` if it is new.
    push(
      branch,
      files,
      {
        fork = owner,
        from = defaultBranch,
        message = `Change ${Object.keys(files).join(', ')}`,
        author = 'reviewer',
      } = {},
    ) {
      const oid = store.commit(
        model.repositoryOf(fork).branches.get(branch) ?? repository.branches.get(from),
        files,
        message,
        author,
      );
      store.git(['update-ref', `refs/heads/${branch}`, oid], { login: fork });
      model.sync();
      return oid;
    },

    addPullRequest({
      head,
      base,
      fork,
      files,
      title = head,
      author = fork ?? viewer,
      association = fork ? 'NONE' : 'MEMBER',
      ...fields
    }) {
      if (files || !model.repositoryOf(fork ?? owner).branches.has(head))
        actions.push(head, files ?? { [`${head}.txt`]: `${title}\n` }, { fork, from: base, message: title, author });
      return model.openPullRequest({ head: `${fork ?? owner}:${head}`, base, title, author, association, ...fields });
    },

    addComment(subject, text) {
      const item = find([...issues, ...pulls], subject, 'issue or pull request');
      return post(item, item.comments, 'IssueComment', 'issuecomment-', text);
    },

    review(number, state, text = {}) {
      const pr = pull(number);
      const fields = { state, submittedAt: now(), pullRequest: pr, commit: model.commit(pr.headRefOid), comments: [] };
      return post(pr, pr.reviews, 'PullRequestReview', 'pullrequestreview-', text, fields);
    },

    addThread(number, { path, line, isResolved = false, ...text }) {
      const pr = pull(number);
      const origin = pr.headRefOid;
      const thread = node('PullRequestReviewThread', {
        path,
        origin,
        originalLine: line,
        isResolved,
        diffSide: 'RIGHT',
        subjectType: 'LINE',
        pullRequest: pr,
        repository,
        comments: [],
        viewerCanReply: true,
        viewerCanResolve: () => !thread.isResolved,
        viewerCanUnresolve: () => thread.isResolved,
        get line() {
          return store.followLine(origin, pr.headRefOid, path, line);
        },
        get isOutdated() {
          return thread.line === null;
        },
      });
      pr.reviewThreads.push(thread);
      actions.reply(thread, text);
      return thread;
    },

    // As on GitHub, each comment in a thread also makes an empty review.
    reply(wanted, text) {
      const thread = nodes.get(wanted.id ?? wanted);
      const { pullRequest: pr, path, origin, originalLine, comments } = thread;
      const review = actions.review(pr, 'COMMENTED', { ...text, body: '' });
      review.comments.push(
        post(pr, comments, 'PullRequestReviewComment', 'discussion_r', text, {
          path,
          originalLine,
          pullRequest: pr,
          pullRequestReview: review,
          replyTo: comments[0],
          state: 'SUBMITTED',
          subjectType: 'LINE',
          originalCommit: model.commit(origin),
          commit: review.commit,
          line: () => thread.line,
          outdated: () => thread.isOutdated,
          diffHunk: () =>
            `@@ -0,0 +${originalLine} @@\n+${store.git(['grep', '-h', '', origin, '--', path]).split('\n')[originalLine - 1]}`,
        }),
      );
      return comments.at(-1);
    },

    // A job of GitHub Actions on the head commit. Without a conclusion it is still running.
    setCheck(number, name, conclusion = null, log = '') {
      const commit = model.commit(pull(number).headRefOid);
      const checkSuite = commit.checkSuites[0] ?? startRun(pull(number), commit);
      const job =
        commit.checks.find((check) => check.name === name && !check.conclusion) ??
        node('CheckRun', { startedAt: now() });
      const url = `${checkSuite.workflowRun.url}/job/${job.databaseId}`;
      return putCheck(
        commit,
        Object.assign(job, {
          name,
          log,
          checkSuite,
          url,
          detailsUrl: url,
          isRequired: isRequired(name),
          conclusion: conclusion?.toUpperCase(),
          status: conclusion ? 'COMPLETED' : 'IN_PROGRESS',
          completedAt: conclusion && now(),
        }),
      );
    },

    // A commit status, as CI outside GitHub reports: another shape, and no log.
    setStatus(number, name, state, description) {
      const fields = {
        name,
        context: name,
        state: state.toUpperCase(),
        description,
        targetUrl: `http://ci.localhost/${name}`,
        isRequired: isRequired(name),
      };
      return putCheck(model.commit(pull(number).headRefOid), node('StatusContext', fields));
    },

    close(subject) {
      const item = find([...issues, ...pulls], subject, 'issue or pull request');
      return item.closed ? item : Object.assign(item, { state: 'CLOSED', closedAt: now(), updatedAt: now() });
    },

    merge(number, method = 'SQUASH', { expectedHeadOid, commitHeadline, commitBody } = {}) {
      const pr = pull(number);
      const allowed = {
        MERGE: repository.mergeCommitAllowed,
        SQUASH: repository.squashMergeAllowed,
        REBASE: repository.rebaseMergeAllowed,
      };
      if (!allowed[method]) refuse(`${method} merges are not allowed on this repository.`);
      if (expectedHeadOid && expectedHeadOid !== pr.headRefOid)
        refuse('Head branch was modified. Review and try the merge again.');
      if (pr.isDraft) refuse('Pull Request is still a draft');
      pr.computing = false;
      if (pr.closed || !['CLEAN', 'UNSTABLE'].includes(pr.mergeStateStatus)) refuse('Pull Request is not mergeable');
      const headline =
        method === 'MERGE'
          ? `Merge pull request #${pr.number} from ${pr.headRepositoryOwner.login}/${pr.headRefName}`
          : `${pr.title} (#${pr.number})`;
      const oid = store.merge(
        method,
        pr.baseRefOid,
        pr.headRefOid,
        `${commitHeadline ?? headline}\n\n${commitBody ?? pr.body}`,
        pr.author.login,
      );
      store.git(['update-ref', `refs/heads/${pr.baseRefName}`, oid]);
      if (repository.deleteBranchOnMerge && !pr.isCrossRepository)
        store.git(['update-ref', '-d', `refs/heads/${pr.headRefName}`]);
      if (pr.baseRefName === defaultBranch) pr.closingIssuesReferences.forEach(actions.close);
      Object.assign(actions.close(pr), {
        state: 'MERGED',
        mergedAt: now(),
        mergedBy: user(viewer),
        mergeCommit: model.commit(oid),
      });
      model.sync();
      return pr;
    },
  };
  return actions;
}
