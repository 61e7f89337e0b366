// Puts a pane to sleep, wakes it and restarts it. Its process ends and starts again, while the pane stays.
import { stat } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { Mutex } from 'async-mutex';
import { recogniseAgent } from '../../../agents/recognise.ts';
import { withoutPassed } from '../../../panes/accounts/environment.ts';
import { isCredential, without } from '../../../panes/credentials.ts';
import { type Environment, PANE_MARK } from '../../../panes/environment.ts';
import { secrets } from '../../../panes/secrets.ts';
import type { ConversationFate } from '../../../protocol/requests/panes.ts';
import { messageOf, UserError } from '../../../store/errors.ts';
import type { AttachedClient } from '../../core/clients/attached-client.ts';
import { stateFor } from '../../core/feature-state.ts';
import type { Host } from '../../core/host.ts';
import { endProcesses } from '../../core/panes/close.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { afterSetup, isSettingUp, prepareService, resumeSetup, startServices } from '../setup/index.ts';
import { learnConversation } from './conversations.ts';
import { learnDirectory } from './directories.ts';
import { type Environments, prepareResume, resumeArgs } from './resume.ts';

/** An agent whose terminal has just hung up may still be tidying. */
const GRACE_MS = 3000;
const POLL_MS = 250;

/** A pane is started or ended by one request at a time, so that two clients cannot start it twice. */
const mutexOf = stateFor((_: Pane) => new Mutex());

async function directoryFor({ name, cwd, isShell, worktree, project }: Pane): Promise<string> {
  for (const path of isShell ? [cwd, worktree?.path ?? project.root] : [cwd])
    if ((await stat(path).catch(() => undefined))?.isDirectory()) return path;
  throw new UserError(`${name} cannot start: its directory ${cwd} is gone. Bring it back, or close the pane.`);
}

const passedValues = ({ launch, program }: Pane) =>
  Object.entries(launch?.given ?? {}).filter(([name]) => program.passed?.includes(name));

/** Lays the client's environment over the pane's last one. `--env` values hold while the host remembers them. */
function environmentFor(pane: Pane, client: Environment, renewed: Environment = {}): Environments {
  const { launch, program, project } = pane;
  // A terminal that has exported a key in order to pass it to an account still has it afterwards.
  const othersKeys = project.host.projects
    .panes()
    .filter(({ program: { account } }) => launch && account !== undefined && account !== program.account)
    .flatMap(passedValues)
    .flatMap(([name, value]) => (client[name] === value && isCredential(name, value) ? name : []));
  const userEnv = { ...launch?.userEnv, ...without(client, othersKeys) };
  const env = { ...withoutPassed(userEnv, program), ...Object.fromEntries(passedValues(pane)), ...renewed };
  return { env, userEnv };
}

/** Finds the pane's program or agent if it still runs. Other jobs, such as a server, would not be started twice. */
async function survivor({ project, mark, lastPid, program, conversation }: Pane): Promise<number | undefined> {
  const { host } = project;
  const agent = host.agents.get(conversation?.agent ?? program.agent ?? '');
  const marked = await host.worker.run('treeProcesses', { root: -1, marker: `${PANE_MARK}=${mark}` });
  return marked.find(({ pid, argv }) => pid === lastPid || (agent && recogniseAgent([argv], [agent])))?.pid;
}

/** A program that outlived its terminal may be at work still, so it is neither ended unasked nor run twice. */
async function refuseIfStillRunning(pane: Pane): Promise<void> {
  const deadline = Date.now() + GRACE_MS;
  for (let pid = await survivor(pane); pid !== undefined; pid = await survivor(pane)) {
    if (Date.now() > deadline) {
      throw new UserError(
        `${pane.name} outlived the last host and still runs, as process ${pid}, with no terminal. ` +
          `"canopy restart ${pane.name}" ends it and starts it here.`,
      );
    }
    await delay(POLL_MS);
  }
}

/** Starts a pane's program again. Every check that can fail comes before `makeWay` ends anything. */
async function startAgain(pane: Pane, environments: Environments, makeWay: (pane: Pane) => Promise<void>) {
  const cwd = await directoryFor(pane);
  secrets.learn(environments.env);
  const isFirstStart = !pane.launch && !pane.conversation && !!pane.worktree?.pendingSetup;
  const prepare = () =>
    pane.program.service ? prepareService(pane, environments) : prepareResume(pane, environments, cwd, isFirstStart);
  // The program may be one that the set-up has yet to install.
  const start = pane.worktree?.pendingSetup ? undefined : await prepare();
  await makeWay(pane);
  if (pane.closed) return;
  pane.update({ cwd });
  if (!start) pane.emulator.reset({ clear: true });
  await afterSetup(pane, environments, async () => {
    (start ?? (await prepare()))();
    if (isFirstStart) await startServices(pane, environments, true);
  });
}

/** Goes on with a set-up that the last host was running, and then starts the pane's program as that host would have. */
export function finishSetup(pane: Pane): void {
  resumeSetup(pane, async (order) => {
    const { env, userEnv = env } = order;
    if (pane.program.command.length > 0 || pane.program.args) await pane.input.beforeTurn();
    const isFirstStart = !pane.launch && !pane.conversation;
    const start = await (pane.program.service
      ? prepareService(pane, { env, userEnv })
      : prepareResume(pane, { env, userEnv }, pane.cwd, isFirstStart));
    if (pane.closed) return;
    start();
    if (isFirstStart) await startServices(pane, order, true);
  });
}

/** Whether the pane's agent would come back with the conversation that it has now. */
export const canResume = (pane: Pane): boolean => resumeArgs(pane) !== undefined;

/** Wakes a pane if it is asleep. Rejects, and leaves it asleep, if it cannot start. */
export const wakePane = (pane: Pane, env: Environment): Promise<void> =>
  mutexOf(pane).runExclusive(async () => {
    if (pane.state === 'asleep') await startAgain(pane, environmentFor(pane, env), refuseIfStillRunning);
  });

/** Restarts a pane. `renewed` has new values for names that the pane was given with `--env`. */
export const restartPane = (pane: Pane, env: Environment, renewed: Environment): Promise<ConversationFate> =>
  mutexOf(pane).runExclusive(async () => {
    if (isSettingUp(pane))
      throw new UserError(`${pane.name} is being set up. "canopy setup ${pane.name}" tries a failed step again.`);
    const stranger = Object.keys(renewed).find((name) => !pane.program.passed?.includes(name));
    if (stranger !== undefined)
      throw new UserError(`${pane.name} was not started with --env ${stranger}. Give a new variable to "canopy new".`);
    await Promise.all([learnConversation(pane), learnDirectory(pane)]);
    const fate = canResume(pane) ? 'resumed' : pane.conversation ? 'unknown' : 'none';
    await startAgain(pane, environmentFor(pane, env, renewed), endProcesses);
    return fate;
  });

export async function refuseIfSleepCosts(pane: Pane, force: boolean): Promise<void> {
  const { name } = pane;
  await learnConversation(pane);
  if (!pane.monitor) throw new UserError(`${name} is ${pane.state}, so there is nothing to put to sleep.`);
  if (!(pane.isShell ? pane.agent : pane.ownAgent))
    throw new UserError(`${name} is not an agent, so it could not be resumed. "canopy close ${name}" ends it.`);
  const cost =
    (pane.conversation && !canResume(pane) && 'has a conversation that canopy cannot resume') ||
    ((pane.state === 'working' || pane.state === 'waiting') && 'is in the middle of a turn') ||
    (pane.monitor.look().input === 'draft' && 'has a draft that would be lost');
  if (cost && !force)
    throw new UserError(`${name} ${cost}. "canopy sleep ${name} --force" puts it to sleep all the same.`);
}

export const putToSleep = (pane: Pane): Promise<void> =>
  mutexOf(pane).runExclusive(async () => {
    if (!pane.monitor) return;
    await Promise.all([learnConversation(pane), learnDirectory(pane)]);
    await endProcesses(pane);
    pane.markAsleep();
  });

/** Each start reads the process table and forks, so a large project wakes a few panes at a time. */
const AT_ONCE = 4;

/** `keptFocus` is set for a pane that had the focus when it fell asleep, and has had it since. */
const wakingOf = stateFor((_: Pane) => ({ keptFocus: false, underWay: false }));

const wakeFor = ({ client }: AttachedClient, pane: Pane): Promise<void> =>
  wakePane(pane, client.env).catch((error) => void client.send('notice', { text: messageOf(error), tone: 'warning' }));

/** Wakes restored panes when a client arrives, visible ones first. A pane that was put to sleep waits for the focus. */
export function wakeOnArrival(host: Host): void {
  host.on('arrived', (attached, again) => {
    if (again) return;
    const restored = attached.project.panes.filter((pane) => !pane.launch);
    const inView = attached.tabPanes().filter((pane) => !pane.launch || pane === attached.focused);
    const due = new Set([...inView, ...restored].filter(({ state }) => state === 'asleep')).values();
    const work = async () => {
      for (const pane of due) await wakeFor(attached, pane);
    };
    for (let lane = 0; lane < AT_ONCE; lane++) void work();
  });
}

/** A key wakes a pane, and so does the focus coming to it. A dialog that closes over it does not. */
export function wakeOnUse(host: Host): void {
  const focusedBy = (pane: Pane) => [...host.attachedClients].find((attached) => attached.focused === pane);
  host.on('paneState', (pane) => {
    wakingOf(pane).keptFocus = pane.state === 'asleep' && focusedBy(pane) !== undefined;
  });
  host.on('paneAdded', (pane) => {
    const waking = wakingOf(pane);
    pane.on('disturbed', async (event) => {
      const attached = focusedBy(pane);
      if (!attached) {
        waking.keptFocus = false;
        return;
      }
      const arrives = event.type === 'focus' && event.focused && pane.launch && !waking.keptFocus;
      if (!arrives && event.type !== 'key' && event.type !== 'paste') return;
      if (waking.underWay) return;
      waking.underWay = true;
      await wakeFor(attached, pane);
      waking.underWay = false;
    });
  });
}
