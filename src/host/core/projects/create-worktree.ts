import { createServer } from 'node:net';
import type { Environment } from '../../../panes/environment.ts';
import { codeOf } from '../../../store/errors.ts';
import type { Host } from '../host.ts';
import type { Program } from '../panes/program.ts';
import type { Requester } from '../socket/requester.ts';
import { typedPathTo } from './checkout.ts';
import { takenNames } from './names.ts';
import type { Project } from './project.ts';
import { Worktree } from './worktree.ts';
import { worktreesFolder } from './worktrees-folder.ts';

interface WorktreeOrder {
  name: string;
  base: string | undefined;
  usualBase: string | undefined;
  branch: string | undefined;
  program: Program;
  env: Environment;
  stranger: boolean;
}

/** The branch of a pull request from another person's fork. Its name marks any worktree that is made of it later, too. */
export const strangersBranch = (number: number): string => `fork-pr/${number}`;

export const isStrangersBranch = (ref = ''): boolean => /^(refs\/heads\/)?fork-pr\/\d/.test(ref);

/** Whether one of these branches is a pull request from a fork, whether canopy or gh fetched it. */
export async function holdsStrangersCode(project: Project, refs: (string | null | undefined)[]): Promise<boolean> {
  const branches = refs.flatMap((ref) => ref || []);
  if (branches.length === 0) return false;
  return branches.some(isStrangersBranch) || project.gitAtOnce('followsFork', { root: project.root, branches });
}

const FIRST_PORT = 4100;
const PORTS_EACH = 10;

/** Returns the first port of a block of ten that no other worktree has. */
export function unusedPort(host: Host, from = FIRST_PORT): number {
  const used = new Set([...host.projects].flatMap((project) => project.worktrees.map(({ port }) => port)));
  let port = from;
  while (used.has(port)) port += PORTS_EACH;
  return port;
}

const isListenedOn = (port: number): Promise<boolean> =>
  new Promise((resolve) => {
    const server = createServer((socket) => socket.destroy());
    server.on('error', (error) => resolve(codeOf(error) === 'EADDRINUSE'));
    server.listen(port, '127.0.0.1', () => server.close(() => resolve(false)));
  });

/** Returns an unused port on which nothing listens. Assign it at once, because another project may be asking too. */
export async function freePort(host: Host): Promise<number> {
  let port = unusedPort(host);
  while ((await isListenedOn(port)) || unusedPort(host, port) !== port) port = unusedPort(host, port + PORTS_EACH);
  return port;
}

/** A worktree's refs are named by this time, so two that are made at once must not share it. */
export function creationTime({ worktrees }: Project): number {
  let time = Date.now();
  while (worktrees.some(({ createdAt }) => createdAt === time)) time++;
  return time;
}

/** Makes a worktree. The `undo` that it returns removes only what this call made. */
export async function createWorktree(
  project: Project,
  { program, stranger, ...order }: WorktreeOrder,
  requester?: Requester,
): Promise<{ worktree: Worktree; undo(): Promise<void> }> {
  const { root, host, worktrees, checkout, standIn: madeFrom } = project;
  project.typedPath = (await typedPathTo(checkout, order.env.PWD)) ?? project.typedPath;
  const request = {
    ...order,
    root,
    checkout,
    directory: worktreesFolder(project),
    branchPrefix: host.config.worktrees.branch_prefix,
    taken: takenNames(project),
    ...(stranger && { trusted: [] }),
  };
  // The worker chooses names one at a time. A long checkout holds up nothing else.
  const made = await project.gitAtOnce('createWorktree', request, requester);
  const port = await freePort(host);
  const worktree = new Worktree(project, {
    ...made,
    madeFrom,
    stranger,
    program,
    createdAt: creationTime(project),
    port,
    pendingSetup: 'fresh',
  });
  worktrees.push(worktree);
  await project.save();
  host.emit('worktreeCreated', worktree);
  const undo = async () => {
    if (!(await project.git('discardNewWorktree', { ...made, root })).discarded) return;
    worktrees.splice(worktrees.indexOf(worktree), 1);
    host.emit('worktreeRemoved', worktree);
    project.changed();
  };
  return { worktree, undo };
}
