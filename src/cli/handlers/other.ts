import { closeSync, openSync, statSync, writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { version } from '../../../package.json';
import { complain } from '../../client/complain.ts';
import { connectToHost, dial, findHost } from '../../client/connect.ts';
import { HostSilent } from '../../client/host-client.ts';
import { hostProcess, keeperProcess, killIfThere } from '../../client/host-processes.ts';
import { stopHost } from '../../client/stop-host.ts';
import type { Explanation } from '../../detect/detector.ts';
import { messageOf, UserError } from '../../store/errors.ts';
import { paths } from '../../store/paths.ts';
import { SCRIPTS } from '../completion/scripts.ts';
import type { Handler, Handlers } from '../handler.ts';
import { styledState, table } from '../output.ts';

const ago = (ms: number | null) => (ms === null ? 'never' : `${(ms / 1000).toFixed(1)} s ago`);

const STOP_GREETING_MS = 10_000;
const POLL_MS = 50;
const POLLS = 100;

const NO_HOST = { running: false, pid: null, socket: paths.socket, stateDir: paths.state, version, profile: null };

async function describeHost(cwd?: string): Promise<{ json: object; lines: string[] }> {
  const found = await findHost(cwd);
  if (!found) return { json: NO_HOST, lines: [`The host is not running. Its state is in ${paths.state}.`] };
  const { pid, version } = found.greeting;
  // A host of another version may not know the request.
  const profile = await found.host.request('host.profile', {}).catch(() => null);
  found.host.close();
  const lines = [`canopy ${version} is running as process ${pid}. Its state is in ${paths.state}.`];
  if (profile) lines.push(`Its profile is ${profile.name}: ${profile.reason}.`);
  return { json: { ...NO_HOST, running: true, pid, version, profile }, lines };
}

// `status` and `stop` work whether or not a host is running, and never start one.
const status: Handler<'status'> = async () => {
  const [{ json, lines }, store] = await Promise.all([
    describeHost(),
    import('../../worktree/store/size.ts')
      .then(({ describeStore }) => describeStore(process.cwd(), process.env as Record<string, string>))
      .catch(() => null),
  ]);
  if (store) lines.push(`This project's saved work takes ${(store.bytes / 2 ** 20).toFixed(1)} MB, in ${store.path}.`);
  return { json: { ...json, store }, lines };
};

/** Returns false if no host was running. */
async function askToStop(force: boolean): Promise<boolean> {
  // Stopping needs no project, so it works from a directory that has been deleted.
  const host = (await findHost('/', STOP_GREETING_MS))?.host;
  if (!host) return false;
  host.on('notice', ({ text }) => complain(text));
  try {
    // The first request is without force, since an older host does not know it and a refusal names what will be lost.
    await stopHost(host, {}).catch(async (error) => {
      if (!force || error instanceof HostSilent) throw error;
      await stopHost(host, { force });
      complain(messageOf(error).replace(/\n.*$/, '').replaceAll('; panes keep running', ''));
    });
  } finally {
    host.close();
  }
  return true;
}

/** Kills a host that does not answer, and first the keeper, which would start another. The panes get a hang-up. */
async function killHost(): Promise<void> {
  const keeper = await keeperProcess();
  // A keeper leads the group of whatever it has started.
  killIfThere(keeper && -keeper);
  const pid = (await hostProcess()) ?? keeper;
  if (!pid)
    throw new UserError('The canopy host does not answer, and its process was not found. Kill "canopy host" yourself.');
  killIfThere(pid);
  for (let poll = 0; poll < POLLS; poll++) {
    const socket = await dial(paths.socket);
    if (!socket) return;
    socket.destroy();
    await delay(POLL_MS);
  }
  throw new UserError(`Process ${pid} was killed but has not ended. It may be stuck on a disk or a network mount.`);
}

const stop: Handler<'stop'> = async ({ options: { force = false } }) => {
  try {
    if (!(await askToStop(force))) return { json: NO_HOST, lines: ['The host is not running.'] };
  } catch (error) {
    if (!force || !(error instanceof HostSilent)) throw error;
    await killHost();
    complain('The host did not answer and was killed, so its last few seconds may not be saved.');
  }
  return {
    json: NO_HOST,
    lines: ['Stopped the host and its panes. Worktrees stay, and "canopy" brings the panes back.'],
  };
};

const restartHost: Handler<'restart-host'> = async () => {
  const { replaceSilentHost, restartHost } = await import('../../client/restart-host.ts');
  // The new host gets longer than the old one, as it has every pane to load and is killed if it is late.
  const find = () => findHost('/');
  const found = await findHost('/', STOP_GREETING_MS).catch((error) =>
    error instanceof HostSilent ? error : Promise.reject(error),
  );
  if (!found) return { json: NO_HOST, lines: ['The host is not running. The next command starts this version.'] };
  if (found instanceof HostSilent) await replaceSilentHost(find);
  else if (found.greeting.handsOver) await restartHost(found.host, find).finally(() => found.host.close());
  else {
    const { stopIfAgreed } = await import('../../client/other-version.ts');
    await stopIfAgreed(found.host, 'The running host is too old to hand its panes over. They are still running.');
    (await connectToHost()).host.close();
    return describeHost('/');
  }
  const { json, lines } = await describeHost('/');
  return { json, lines: ['Restarted the host. Every pane runs on.', ...lines.slice(0, 1)] };
};

function evidenceRows(evidence: Explanation): string[][] {
  const { agent, foreground, input, inputDoubt, dialog, report, regions, rules, msSince, cpu } = evidence;
  const labelled = (label: string, lines: string[]) => lines.map((line, index) => [index === 0 ? label : '', line]);
  return [
    ['agent', agent ?? 'none'],
    ...labelled('foreground', foreground ? [`${foreground.argv.join(' ')} (${foreground.pid})`] : []),
    ['input prompt', inputDoubt ? `${input}: ${inputDoubt}` : input],
    ['dialog', dialog ? `${dialog.text}${dialog.cutOff ? ' (partly off screen)' : ''}` : 'none'],
    ['own report', report ? `${report.state}, ${ago(report.msAgo)}` : 'none'],
    ['new text', `${ago(msSince.newText)}; other than an echo, ${ago(msSince.unprovokedText)}`],
    ['keys', `${ago(msSince.key)}; Enter ${ago(msSince.enter)}; Esc or Ctrl+C ${ago(msSince.interrupt)}`],
    ['CPU', `${cpu.percent}%, ${cpu.busy ? 'busy' : 'quiet'}, sampled ${ago(cpu.msAgo)}`],
    ...labelled(
      'rules',
      rules.map(({ matches, state, region, pattern }) => `[${matches ? 'x' : ' '}] ${state}: ${region} /${pattern}/`),
    ),
    ...Object.entries(regions ?? {}).flatMap(([name, text]) => labelled(name, text ? text.split('\n') : [])),
  ];
}

function openRecording(file: string, overwrite: boolean): number {
  try {
    if (overwrite || !statSync(file, { throwIfNoEntry: false })?.size) return openSync(file, 'w', 0o600);
  } catch (error) {
    throw new UserError(`Cannot write ${file} (${messageOf(error)}). Choose another place.`);
  }
  throw new UserError(`${file} exists. Choose another name, or add --force to replace it.`);
}

export const handlers: Handlers<'Other'> = {
  status,
  stop,
  'restart-host': restartHost,
  attach: async () => void (await import('../../tui/start/main.ts')),
  machine: async (input) => (await import('../machines/index.ts')).machine(input),
  forward: async (input) => (await import('../machines/index.ts')).forward(input),
  // The launcher runs the real one, which takes no options.
  bridge: async ({ misuse }) => misuse('"bridge" is for ssh to run, on the other machine.'),
  doctor: async () => (await import('../doctor/examine.ts')).examine(),

  async completion({ args: [shell], rest }) {
    if (rest.length === 0) return { json: null, raw: SCRIPTS[shell] };
    const answer = await (await import('../completion/suggest.ts')).suggest(rest);
    const lines =
      answer === 'files' ? [answer] : ['words', ...answer.map(({ word, description }) => `${word}\t${description}`)];
    return { json: null, raw: `${lines.join('\n')}\n` };
  },

  async explain({ target: pane, request }) {
    const evidence = (await request('pane.explain', { pane })) as Explanation & { pane: string };
    const verdict = [`${evidence.pane} is `, styledState(evidence.state), `: ${evidence.reason}.`];
    return { json: evidence, lines: [verdict, ...(evidence.cpu ? await table([], evidenceRows(evidence)) : [])] };
  },

  async record({ target: pane, args: [file], options: { force = false }, connect }) {
    const host = await connect();
    await host.request('record.start', { pane });
    const descriptor = openRecording(file, force);
    // The host still has the last lines, so the reading goes on until it has sent them.
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
      process.once(signal, () => host.request('record.end', {}).catch(() => host.close()));
    if (process.stderr.isTTY) complain(`Recording ${pane}, with what is typed into it. Ctrl+C ends the recording.`);
    const read = () => host.request('record.read', {});
    try {
      for (let lines = await read(); lines !== null; lines = await read()) writeFileSync(descriptor, lines);
    } finally {
      closeSync(descriptor);
    }
    return { json: { file }, lines: [`Wrote ${file}. "canopy detect" replays it.`] };
  },

  async detect({ args: [file], options: { agent } }) {
    const changes = await (await import('../replay-file.ts')).replayFile(file, agent);
    const rows = changes.map(({ at, state, reason }) => [`${at.toFixed(2)} s`.padStart(9), styledState(state), reason]);
    return { json: changes, lines: await table([], rows) };
  },
};
