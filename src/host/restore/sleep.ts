// A pane's process ends and starts again, while the pane stays.
import { stat } from 'node:fs/promises';
import type { Environment } from '../../panes/environment.ts';
import { Refusal } from '../../store/refusal.ts';
import { endProcesses } from '../panes/close.ts';
import type { Pane } from '../panes/pane.ts';
import { prepareResume } from './resume.ts';
import { refuseIfStillRunning } from './survivors.ts';

const latestChange = new WeakMap<Pane, Promise<unknown>>();

/** One change at a time, so that two clients cannot start a pane twice. */
function inTurn(pane: Pane, change: () => Promise<void>): Promise<void> {
  const done = (latestChange.get(pane) ?? Promise.resolve()).then(change);
  latestChange.set(
    pane,
    done.catch(() => {}),
  );
  return done;
}

async function directoryFor({ name, cwd, isShell, worktree, project }: Pane): Promise<string> {
  for (const path of isShell ? [cwd, worktree?.path ?? project.root] : [cwd])
    if ((await stat(path).catch(() => undefined))?.isDirectory()) return path;
  throw new Refusal(`${name} cannot start: its directory ${cwd} is gone. Bring it back, or close the pane.`);
}

/** Whatever can be refused is refused before `makeWay` ends anything. */
async function startAgain(pane: Pane, env: Environment, makeWay: (pane: Pane) => Promise<void>): Promise<void> {
  const cwd = await directoryFor(pane);
  const start = await prepareResume(pane, { ...pane.launch?.given, ...env }, cwd);
  await makeWay(pane);
  if (!pane.project.panes.includes(pane)) return;
  pane.cwd = cwd;
  start();
}

/** Whether its agent would come back with the conversation that it has now. */
export const canResume = (pane: Pane): boolean => pane.program.agent !== null && !!pane.conversation?.id;

/** Does nothing unless it is asleep. Rejects, and leaves it asleep, if it cannot start. */
export const wakePane = (pane: Pane, env: Environment): Promise<void> =>
  inTurn(pane, async () => {
    if (pane.state === 'asleep') await startAgain(pane, env, refuseIfStillRunning);
  });

export const restartPane = (pane: Pane, env: Environment): Promise<void> =>
  inTurn(pane, () => startAgain(pane, env, endProcesses));

export const putToSleep = (pane: Pane): Promise<void> =>
  inTurn(pane, async () => {
    if (!pane.pty) return;
    await endProcesses(pane);
    pane.enter('asleep');
    pane.project.changed();
  });
