// The bare repositories, ROOT/OWNER/NAME.git, and everything that git decides about them. Forks share the objects.
import { execFileSync } from 'node:child_process';
import { existsSync, rmSync, symlinkSync } from 'node:fs';

export function createStore(root, owner, name) {
  const dir = (login) => `${root}/${login}/${name}.git`;
  const git = (args, { login = owner, author = 'GitHub', env, input } = {}) =>
    execFileSync(
      'git',
      ['-C', dir(login), '-c', `user.name=${author}`, '-c', 'user.email=noreply@example.com', ...args],
      {
        encoding: 'utf8',
        stdio: 'pipe',
        input,
        env: { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', ...env },
      },
    ).trim();
  const lines = (args, options) => git(args, options).split('\n').filter(Boolean);
  const answers = new Map(); // what git says about object ids never changes
  const ask = (...args) => answers.get(String(args)) ?? answers.set(String(args), git(args)).get(String(args));

  function mergedTree(base, head) {
    try {
      return ask('merge-tree', '--write-tree', base, head);
    } catch {
      return null;
    }
  }

  function rebase(base, head) {
    git(['worktree', 'add', '--detach', `${root}/.rebase`, head]);
    try {
      git(['-C', `${root}/.rebase`, 'rebase', '--force-rebase', base]);
      return git(['-C', `${root}/.rebase`, 'rev-parse', 'HEAD']);
    } catch {
      throw new Error("This branch can't be rebased");
    } finally {
      git(['worktree', 'remove', '--force', `${root}/.rebase`]);
    }
  }

  return {
    git,
    ask,
    mergedTree,
    create(login, defaultBranch) {
      if (existsSync(dir(login))) return;
      execFileSync('git', ['init', '--quiet', '--bare', '-b', defaultBranch, dir(login)], {
        env: { PATH: process.env.PATH },
      });
      const settings = { 'receive.hideRefs': 'refs/pull', 'receive.autogc': 'false' };
      for (const setting of Object.entries(settings)) git(['config', ...setting], { login });
      if (login === owner) return;
      rmSync(`${dir(login)}/objects`, { recursive: true });
      symlinkSync(`${dir(owner)}/objects`, `${dir(login)}/objects`);
      git(['fetch', dir(owner), `${defaultBranch}:${defaultBranch}`], { login });
    },
    branches: (login) =>
      new Map(
        lines(['for-each-ref', '--format=%(refname:strip=2) %(objectname)', 'refs/heads'], { login }).map((line) =>
          line.split(' '),
        ),
      ),
    range: (base, head) => ask('rev-list', '--reverse', `${base}..${head}`).split('\n').filter(Boolean),
    files: (base, head) =>
      ask('diff', '--numstat', '--no-renames', '-z', `${base}...${head}`)
        .split('\0')
        .filter(Boolean)
        .map((entry) => {
          const [additions, deletions, path] = entry.split('\t');
          return { path, additions: Number(additions) || 0, deletions: Number(deletions) || 0, changeType: 'CHANGED' };
        }),
    commit(parent, files, message, author) {
      const env = { GIT_INDEX_FILE: `${root}/.index` };
      const entries = Object.entries(files).map(
        ([path, input]) => `100644 ${git(['hash-object', '-w', '--stdin'], { input })}\t${path}\n`,
      );
      git(['read-tree', parent], { env });
      git(['update-index', '--index-info'], { env, input: entries.join('') });
      return git(['commit-tree', git(['write-tree'], { env }), '-p', parent], { author, input: message });
    },
    merge(method, base, head, message, author) {
      if (method === 'REBASE') return rebase(base, head);
      return git(['commit-tree', mergedTree(base, head), '-p', base, ...(method === 'MERGE' ? ['-p', head] : [])], {
        author,
        input: message,
      });
    },
    // Where a line of one commit is in another, or null if it was changed.
    followLine(from, to, path, line) {
      let shift = 0;
      for (const hunk of ask('diff', '-U0', from, to, '--', path).matchAll(
        /^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@/gm,
      )) {
        const [start, removed, added] = hunk.slice(1).map((count) => Number(count ?? 1));
        if (line >= start && line < start + removed) return null;
        if (line > start) shift += added - removed;
      }
      return line + shift;
    },
  };
}
