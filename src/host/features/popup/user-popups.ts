// The popups that `canopy popup` opens. They belong to a project, and so outlive the clients that show them.

import { randomUUID } from 'node:crypto';
import { basename } from 'node:path';
import { z } from 'zod';
import { recogniseAgent } from '../../../agents/recognise.ts';
import type { PopupSize } from '../../../layout/amount.ts';
import { withoutPassed } from '../../../panes/accounts/environment.ts';
import { PANE_MARK, PANE_TOKEN, paneEnvironment } from '../../../panes/environment.ts';
import type { CheckedParams } from '../../../protocol/requests/index.ts';
import { UserError } from '../../../store/errors.ts';
import type { AttachedClient } from '../../core/clients/attached-client.ts';
import { stateFor } from '../../core/feature-state.ts';
import { carriedFor } from '../../core/handover/carried-state.ts';
import type { Host } from '../../core/host.ts';
import { log } from '../../core/log.ts';
import { prepareLaunch } from '../../core/panes/launch.ts';
import { findPane } from '../../core/projects/lookup.ts';
import type { Project } from '../../core/projects/project.ts';
import { isSandboxed } from '../../core/projects/sandbox.ts';
import type { Client } from '../../core/socket/client.ts';
import type { Context } from '../../core/socket/context.ts';
import { newToken } from '../../core/socket/rights.ts';
import { Popup } from './popup.ts';
import { surroundingsOf } from './surroundings.ts';

const MAX_POPUPS = 8;
const LINES_REPEATED = 4;
/** A picker that the user has left exits with this status, and so does whatever Ctrl+C ends. */
const INTERRUPTED = 130;

interface UserPopup {
  popup: Popup;
  token: string | undefined;
  claim: { root: number; marker: string };
}

const description = z.object({
  id: z.string(),
  title: z.string(),
  size: z.custom<PopupSize>(),
  keep: z.boolean().optional(),
  command: z.array(z.string()),
  token: z.string().optional(),
  claim: z.object({ root: z.number(), marker: z.string() }),
});

type Description = z.infer<typeof description>;

const describedIn = carriedFor('popups', z.object({ open: z.array(description).default([]) }));
const popupsOf = stateFor((_: Project) => new Set<UserPopup>());
const everyPopup = (host: Host) => [...host.projects].flatMap((project) => [...popupsOf(project)]);

/** The client that asked, or for the CLI the one that was used last. */
function viewerFor({ client, host }: Context, project: Project): AttachedClient {
  const audience = [...host.attachedClients].filter((attached) => attached.project === project);
  const viewer =
    client.attached ?? audience.find(({ layout }) => layout === project.workspace.latest) ?? audience.at(-1);
  if (viewer) return viewer;
  throw new UserError(`A popup needs a client to show it, and none shows ${project.name}. Run "canopy" there first.`);
}

/** Prepares the program as a split of the pane would be: with its variables, its account and its sandbox. */
async function commandFor(request: CheckedParams<'popup.open'>, viewer: AttachedClient, context: Context) {
  const { project, focused } = viewer;
  const { command } = request;
  const { pane, worktree, top, cwd, variables } = await surroundingsOf(project, request.focus ?? focused?.id);
  if (worktree && top !== worktree.path)
    throw new UserError(`The directory ${worktree.path} is gone, so nothing can start there.`);
  const beside = (pane ?? worktree)?.program;
  const sandbox = request.sandbox !== false && worktree !== undefined && isSandboxed(worktree) && command.length > 0;
  const program = { agent: null, command, account: beside?.account, passed: beside?.passed, sandbox };
  const given = pane?.launch?.given ?? withoutPassed(context.client.env, beside);
  const { file, args, env, programFile } = await prepareLaunch(context.host, program, given, cwd, { worktree });
  const mark = randomUUID();
  const whole = { ...paneEnvironment(env, { id: pane?.id ?? '', mark, cwd, worktree }), ...variables };
  const title = request.title ?? [basename(programFile), (worktree ?? pane)?.name].filter(Boolean).join(' · ');
  return { command: { file, args, cwd, env: whole }, title, mark };
}

/** Closes a popup when its program has ended, and resolves to the exit code. */
async function follow(popup: Popup, { keep, command }: Description): Promise<number> {
  const code = await popup.exited;
  if (keep) await popup.linger(`Ended with status ${code}. Press any key.`);
  // A shell ends with the status of its last command, which the user has seen already.
  else if (code !== 0 && code !== INTERRUPTED && command.length > 0 && !popup.isClosed) {
    const text = [`${basename(command[0] ?? '')} exited ${code}.`, ...popup.lastLines(LINES_REPEATED)].join('\n');
    popup.send('notice', { text, tone: 'bad' });
  }
  popup.close();
  return code;
}

async function open(request: CheckedParams<'popup.open'>, context: Context): Promise<number | null> {
  const here = await context.project();
  const viewer = viewerFor(context, findPane(here, request.focus ?? '')?.project ?? here);
  // An attached client was told of the config's faults when it came, and they would cover the popup each time.
  await (context.client.attached ? context.host : context).reloadConfig();
  const { command, title, mark } = await commandFor(request, viewer, context);
  const popups = popupsOf(viewer.project);
  if (popups.size >= MAX_POPUPS) throw new UserError(`${MAX_POPUPS} popups are open already. Close one first.`);
  const popup = new Popup(context, command, { title, own: { viewer, size: request.size } });
  const claim = { root: popup.pty.pid, marker: `${PANE_MARK}=${mark}` };
  const { size, keep } = request;
  const described = {
    id: popup.id,
    title,
    size,
    keep,
    command: request.command,
    token: command.env[PANE_TOKEN],
    claim,
  };
  const ended = keepIn(viewer.project, popup, described);
  return context.client.attached ? null : ended;
}

/** Makes a popup the project's, under this host and the next, until it ends. Resolves to its exit code. */
function keepIn(project: Project, popup: Popup, described: Description): Promise<number> {
  const { carrier } = project.host;
  const entry = { popup, token: described.token, claim: described.claim };
  popupsOf(project).add(entry);
  describedIn(project).open.push(described);
  carrier.followScreen(popup.id, popup.emulator);
  void popup.closed.then(() => {
    popupsOf(project).delete(entry);
    describedIn(project).open = describedIn(project).open.filter((each) => each !== described);
    carrier.forget(popup.id);
  });
  return follow(popup, described);
}

async function adoptPopups(project: Project): Promise<void> {
  const { host } = project;
  const { terminals } = host.carrier.received;
  for (const described of describedIn(project).open.splice(0)) {
    const { id, title, size, claim } = described;
    const terminal = terminals.get(claim.root);
    if (!terminal) continue;
    terminals.delete(claim.root);
    void keepIn(project, new Popup({ host }, { id, terminal }, { title, own: { size } }), described);
  }
}

/** Closes a popup, and ends whatever it started that a hang-up does not. */
async function end({ worker }: Host, { popup, claim }: UserPopup): Promise<void> {
  const found = (await worker.run('treeProcesses', claim).catch(log)) ?? [];
  popup.close();
  if (found.length > 0) await worker.run('endTree', { found, marker: claim.marker }).catch(log);
}

/** An agent that the user starts in a popup's shell inherits the popup's token, but must not get the user's rights. */
async function denyAgent(host: Host, client: Client): Promise<void> {
  const claim = client.token && everyPopup(host).find(({ token }) => token === client.token)?.claim;
  if (!claim) return;
  const [reading] = await host.sampler.readTrees([claim], 'samples');
  if (!reading?.sample || recogniseAgent(reading.sample.commands, host.agents.values()))
    client.token = newToken('agent');
}

export function registerUserPopups(host: Host): void {
  host.handle('popup.open', open);
  host.handle('popup.close', ({ id }, { attached }) => {
    const entry = [...popupsOf(attached.project)].find(({ popup }) => popup.id === id);
    entry?.popup.hideFrom(attached.client);
    if (entry) void end(host, entry);
  });
  host.handle('popup.rejoin', (_, { attached: { client, project } }) => {
    for (const entry of everyPopup(host)) {
      if (popupsOf(project).has(entry)) entry.popup.showTo(client);
      else entry.popup.hideFrom(client);
    }
  });
  host.hook('greeting', (client) => denyAgent(host, client));
  host.hook('projectRestoring', adoptPopups);
  host.hook('stopping', async () => {
    if (host.successor !== 'restart') await Promise.all(everyPopup(host).map((entry) => end(host, entry)));
  });
}
