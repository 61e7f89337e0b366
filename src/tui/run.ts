import { constants } from 'node:os';
import { keepHeapTidy, optimiseEagerly } from '../protocol/engine.ts';
import type { HostClient } from '../protocol/host-client.ts';
import type { HostEvents, Notice } from '../protocol/view.ts';
import { paths } from '../store/paths.ts';
import { messageOf } from '../store/refusal.ts';
import { ACTIONS } from './actions/index.ts';
import { Keymap } from './actions/keymap.ts';
import { App } from './app.ts';
import { COMPANIONS } from './companions.ts';
import { InputQueue } from './input/input-queue.ts';
import { Abilities } from './terminal/abilities.ts';
import { Terminal } from './terminal/terminal.ts';

/** While a window is dragged, programs hear only of the size at which it comes to rest. */
const RESIZE_REST_MS = 80;

/** Attaches, and holds what the host says until there is an app to hear it. */
async function attach(host: HostClient): Promise<App> {
  const notices: Notice[] = [];
  const frames: [HostEvents['paint'], Buffer][] = [];
  host.on('notice', (notice) => notices.push(notice));
  host.on('paint', (frame, bytes) => frames.push([frame, bytes]));
  const settings = await host.request('client.settings', {});
  const terminal = new Terminal(new Abilities(process.env, settings.colours));
  process.on('exit', () => terminal.restore());
  await host.request('client.attach', { size: terminal.size });
  const view = frames[0]?.[0].view;
  if (!view) throw new Error('The host sent no view.');
  if (view.tiles.length + view.worktrees.length === 0) {
    await host
      .request('pane.new', { worktree: false })
      .catch((error) => notices.push({ text: messageOf(error), tone: 'bad' }));
  }

  const app = new App(host, terminal, settings, new Keymap(ACTIONS, settings), view);
  for (const accompany of COMPANIONS) accompany(app);
  for (const notice of notices) app.notices.add(notice);
  for (const text of app.keymap.warnings) app.say(text, 'warning');
  for (const frame of frames) app.receive(...frame);
  host.on('notice', (notice) => app.notices.add(notice));
  host.on('paint', (frame, bytes) => app.receive(frame, bytes));
  return app;
}

function followTerminal(app: App): void {
  const { host, terminal } = app;
  const input = new InputQueue(app);
  terminal.on('input', (events) => input.push(events));
  terminal.on('abilities', () => host.tell('client.colours', terminal.abilities.colours));
  host.on('copy', ({ text }) => terminal.copy(text));
  host.on('bell', () => terminal.write('\x07'));
  let rest: NodeJS.Timeout | undefined;
  process.stdout.on('resize', () => {
    clearTimeout(rest);
    rest = setTimeout(() => {
      host.tell('client.resize', { size: terminal.size });
      app.display.repaint();
    }, RESIZE_REST_MS);
  });
}

/** Resolves with the first reason to leave. */
function departure(app: App): Promise<{ message: string; code: number }> {
  const { keyboard } = app.terminal;
  return new Promise((resolve) => {
    const leave = (code: number, message: string) => resolve({ code, message });
    app.on('leave', (message) => leave(0, message));
    app.host.on('goodbye', ({ text }) => leave(0, text));
    void app.host.closed.then(() =>
      leave(1, `canopy: The host went away. Run "canopy" to start it again; its log is ${paths.log}.`),
    );
    for (const signal of ['SIGTERM', 'SIGHUP', 'SIGINT', 'SIGQUIT'] as const) {
      // While an editor has the terminal, its Ctrl+C is not meant for canopy.
      const meantForEditor = () => !keyboard.isRaw && (signal === 'SIGINT' || signal === 'SIGQUIT');
      process.on(
        signal,
        () => meantForEditor() || leave(128 + constants.signals[signal], `Detached by ${signal}. Panes keep running.`),
      );
    }
    for (const stream of [keyboard, process.stdout, process.stderr]) stream.on('error', () => leave(1, ''));
    keyboard.on('end', () => leave(1, ''));
    const crash = (error: unknown) =>
      leave(1, `canopy: The client failed (${messageOf(error)}). Panes keep running; run "canopy" again.`);
    process.on('uncaughtException', crash).on('unhandledRejection', app.fail);
  });
}

export async function runTui(host: HostClient): Promise<never> {
  const app = await attach(host);
  const leaving = departure(app);
  followTerminal(app);
  app.terminal.enter();
  app.display.start();
  // The launcher saves what V8 has compiled. Saved under other flags, it would be refused at the next start.
  (process as NodeJS.EventEmitter).emit('canopy:started');
  optimiseEagerly();
  keepHeapTidy();
  const { message, code } = await leaving;
  await app.terminal.leave();
  if (message) (code === 1 ? process.stderr : process.stdout).write(`${message}\n`);
  process.exit(code);
}
