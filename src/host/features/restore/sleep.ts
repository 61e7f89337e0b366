// A pane's process ends and starts again, while the pane stays.
import { stat } from 'node:fs/promises';
import { withoutPassed } from '../../../panes/accounts/environment.ts';
import { isCredential, without } from '../../../panes/credentials.ts';
import type { Environment } from '../../../panes/environment.ts';
import { secrets } from '../../../panes/secrets.ts';
import type { ConversationFate } from '../../../protocol/requests/restore.ts';
import { Refusal } from '../../../store/refusal.ts';
import { endProcesses } from '../../core/panes/close.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { afterSetup, isSettingUp } from '../setup/index.ts';
import { learnConversation } from './conversations.ts';
import { learnDirectory } from './directories.ts';
import { type Environments, prepareResume, resumeArgs } from './resume.ts';
import { refuseIfStillRunning } from './survivors.ts';

const latestChange = new WeakMap<Pane, Promise<unknown>>();

/** One change at a time, so that two clients cannot start a pane twice. */
function inTurn<Result>(pane: Pane, change: () => Promise<Result>): Promise<Result> {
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

const passedValues = ({ launch, program }: Pane) =>
  Object.entries(launch?.given ?? {}).filter(([name]) => program.passed?.includes(name));

/** The client's, over what the pane last had. Values given with `--env` hold for as long as the host remembers them. */
function environmentFor(pane: Pane, client: Environment, renewed: Environment = {}): Environments {
  const { launch, program, project } = pane;
  // A terminal that has exported a key in order to pass it to an account still has it afterwards.
  const othersKeys = project.host.projects
    .panes()
    .filter(({ program: { account } }) => launch && account !== undefined && account !== program.account)
    .flatMap(passedValues)
    .flatMap(([name, value]) => (client[name] === value && isCredential(name, value) ? name : []));
  const userEnv = { ...launch?.userEnv, ...without(client, othersKeys) };
  return {
    userEnv,
    env: { ...withoutPassed(userEnv, program), ...Object.fromEntries(passedValues(pane)), ...renewed },
  };
}

/** Whatever can be refused is refused before `makeWay` ends anything. */
async function startAgain(
  pane: Pane,
  environments: Environments,
  makeWay: (pane: Pane) => Promise<void>,
): Promise<void> {
  const cwd = await directoryFor(pane);
  secrets.learn(environments.env);
  const isFirstStart = !pane.launch && !pane.conversation && !!pane.worktree?.pendingSetup;
  const prepare = () => prepareResume(pane, environments, cwd, isFirstStart);
  // The program may be one that the set-up has yet to install.
  const start = pane.worktree?.pendingSetup ? undefined : await prepare();
  await makeWay(pane);
  if (pane.closed) return;
  pane.update({ cwd });
  if (!start) pane.emulator.reset({ clear: true });
  await afterSetup(pane, { env: environments.env }, async () => (start ?? (await prepare()))());
}

/** Whether its agent would come back with the conversation that it has now. */
export const canResume = (pane: Pane): boolean => resumeArgs(pane) !== undefined;

/** Does nothing unless it is asleep. Rejects, and leaves it asleep, if it cannot start. */
export const wakePane = (pane: Pane, env: Environment): Promise<void> =>
  inTurn(pane, async () => {
    if (pane.state === 'asleep') await startAgain(pane, environmentFor(pane, env), refuseIfStillRunning);
  });

/** `renewed` has new values for names that the pane was given with `--env`. */
export const restartPane = (pane: Pane, env: Environment, renewed: Environment): Promise<ConversationFate> =>
  inTurn(pane, async () => {
    if (isSettingUp(pane))
      throw new Refusal(`${pane.name} is being set up. "canopy setup ${pane.name}" tries a failed step again.`);
    const stranger = Object.keys(renewed).find((name) => !pane.program.passed?.includes(name));
    if (stranger !== undefined)
      throw new Refusal(`${pane.name} was not started with --env ${stranger}. Give a new variable to "canopy new".`);
    await Promise.all([learnConversation(pane), learnDirectory(pane)]);
    const fate = canResume(pane) ? 'resumed' : pane.conversation ? 'unknown' : 'none';
    await startAgain(pane, environmentFor(pane, env, renewed), endProcesses);
    return fate;
  });

export async function refuseIfSleepCosts(pane: Pane, force: boolean): Promise<void> {
  const { name } = pane;
  await learnConversation(pane);
  if (!pane.monitor) throw new Refusal(`${name} is ${pane.state}, so there is nothing to put to sleep.`);
  if (!(pane.isShell ? pane.agent : pane.ownAgent))
    throw new Refusal(`${name} is not an agent, so it could not be resumed. "canopy close ${name}" ends it.`);
  const cost =
    (pane.conversation && !canResume(pane) && 'has a conversation that canopy cannot resume') ||
    ((pane.state === 'working' || pane.state === 'waiting') && 'is in the middle of a turn') ||
    (pane.monitor.look().input === 'draft' && 'has a draft that would be lost');
  if (cost && !force)
    throw new Refusal(`${name} ${cost}. "canopy sleep ${name} --force" puts it to sleep all the same.`);
}

export const putToSleep = (pane: Pane): Promise<void> =>
  inTurn(pane, async () => {
    if (!pane.monitor) return;
    await Promise.all([learnConversation(pane), learnDirectory(pane)]);
    await endProcesses(pane);
    pane.markAsleep();
  });
