// Carries panes over from one host to the next.
import { closeSync } from 'node:fs';
import { PANE_MARK } from '../../../panes/environment.ts';
import { Pty } from '../../../panes/pty.ts';
import { secrets } from '../../../panes/secrets.ts';
import { duration } from '../../../text/words.ts';
import type { Host } from '../host.ts';
import { log, logFailure } from '../log.ts';
import { type Launch, learnProjectSecrets } from '../panes/launch.ts';
import type { CarriedPane, Pane } from '../panes/pane.ts';
import { makeRedraw } from './screen-record.ts';

/** What is typed counts towards a pane's state, but is not worth a write for each key. */
const KEYS_MS = 200;
const FIRST_PAUSE_SECONDS = 5;
const LONGEST_PAUSE_SECONDS = 600;

const outputOf = ({ id }: Pane) => `output ${id}`;

/** A pane whose output keeps crashing the host is not read for a while. Its program waits, and loses nothing. */
function readOrPause(pane: Pane, pty: Pty): void {
  const { host } = pane.project;
  const { suspects } = host.carrier;
  const read = () => {
    suspects.watch(outputOf(pane));
    pty.read({ backlog: true });
  };
  const guilt = suspects.guilt(outputOf(pane));
  if (guilt === 0) return read();
  const seconds = Math.min(FIRST_PAUSE_SECONDS * 4 ** (guilt - 1), LONGEST_PAUSE_SECONDS);
  host.warn(
    `The output of ${pane.name} keeps crashing the host, so it is paused for ${duration(seconds)}. "canopy close ${pane.name}" ends it.`,
  );
  pane.badges.set('paused', { text: 'output paused', tone: 'bad' });
  setTimeout(() => {
    pane.badges.delete('paused');
    host.changed();
    read();
  }, seconds * 1000);
}

/** Gives a restored pane back its screen and its process. Returns what is left to do once the host has taken over. */
function adopt(pane: Pane): (() => void) | undefined {
  const { carrier } = pane.project.host;
  const { received, suspects } = carrier;
  const carried = received.values.get(`pane ${pane.id}`) as CarriedPane | undefined;
  if (!carried) return undefined;
  const screen = carrier.restoreScreen(`screen ${pane.id}`, pane.emulator);
  if (screen !== 'missing') pane.markScreenCarried();
  const launch = received.values.get(`launch ${pane.id}`) as Launch | undefined;
  const terminal = received.terminals.get(carried.pid ?? -1);
  const unread = received.inputs.get(carried.pid ?? -1)?.unread;
  if (!terminal) return void pane.takeOver(carried, launch);
  received.terminals.delete(terminal.pid);
  let pty: Pty | undefined;
  pane.takeOver(carried, launch, ({ onOutput, onExit }) => {
    pty = Pty.adopt(terminal, { onExit, onOutput: (data) => suspects.guard(outputOf(pane), () => onOutput(data)) });
    return pty;
  });
  return () => {
    if (!pty) return;
    // The last host has handed over the values that it knew, but not the folders that it followed.
    learnProjectSecrets(pane.project.host, pane.worktree, pane.cwd).catch(log);
    pty.resize(pane.emulator.cols, pane.emulator.rows);
    if (unread) pty.write(unread);
    // A crash may come between a read and its record, which nothing shows. A full-screen program that was printing
    // redraws just in case. Any other would print its lines a second time.
    let wasPrinting = false;
    const notePrinting = () => {
      wasPrinting = true;
    };
    pane.on('output', notePrinting);
    pty.follow();
    readOrPause(pane, pty);
    pane.off('output', notePrinting);
    if (screen === 'whole' && (received.isComplete || !wasPrinting || !pane.emulator.modes.alternateScreen)) return;
    pane.monitor?.resized();
    makeRedraw(pty, pane.emulator);
  };
}

function carry(pane: Pane): void {
  const { carrier } = pane.project.host;
  const [key, launchKey, screenKey] = [`pane ${pane.id}`, `launch ${pane.id}`, `screen ${pane.id}`];
  carrier.follow(key, () => pane.handOver());
  carrier.follow(launchKey, () => pane.launch ?? null);
  const screen = carrier.followScreen(screenKey, pane.emulator);
  const touch = () => pane.closed || carrier.touch(key);
  let typing: NodeJS.Timeout | undefined;
  pane.on('evidence', touch).on('noted', touch);
  pane.emulator.on('keyboardRequest', touch);
  pane.on('input', () => {
    // A dialog that may have been answered must not pass for an open one.
    if (pane.state === 'waiting') touch();
    if (typing) return;
    typing = setTimeout(() => {
      typing = undefined;
      touch();
    }, KEYS_MS);
  });
  pane.on('spawned', () => {
    if (pane.closed) return;
    touch();
    carrier.touch(launchKey);
    screen.renew();
  });
  pane.on('closed', () => {
    for (const each of [key, launchKey, screenKey]) carrier.forget(each);
    pane.carried.forget();
  });
}

/** Ends the programs that nothing has adopted: those of commands' popups, and of panes that were being opened or closed. */
function endUnclaimed({ carrier, worker, projects }: Host): void {
  for (const { pid: root, mark, master, waiter } of carrier.received.terminals.values()) {
    closeSync(master);
    if (waiter !== null) closeSync(waiter);
    if (mark === undefined) continue;
    const marker = `${PANE_MARK}=${mark}`;
    // A pane that was being restarted has the same mark as the process that it has now.
    if (projects.panes().some((pane) => pane.mark === mark && pane.pty)) continue;
    worker
      .run('treeProcesses', { root, marker })
      .then((found) => worker.run('endTree', { found, marker }))
      .catch(log);
  }
  carrier.received.terminals.clear();
}

export function registerCarrying(host: Host): void {
  const { carrier } = host;
  const { values, isComplete } = carrier.received;
  secrets.add((values.get('secrets') ?? []) as string[]);
  for (const [worktree, own] of (values.get('secretsByWorktree') ?? []) as [string, string[]][])
    secrets.add(own, worktree);
  carrier.follow('secrets', () => secrets.list());
  carrier.follow('secretsByWorktree', () => secrets.listByWorktree());
  for (const key of ['secrets', 'secretsByWorktree']) secrets.on('learnt', () => carrier.touch(key));

  const resumptions: (() => void)[] = [];
  host.on('paneAdded', (pane) => {
    const resume = adopt(pane);
    if (resume) resumptions.push(resume);
    carry(pane);
  });
  const followsCrash = values.size > 0 && !isComplete;
  host.on('takenOver', () => {
    if (followsCrash) log('The last host crashed or was killed. This one has taken over its panes.');
    for (const resume of resumptions.splice(0)) logFailure(resume);
    endUnclaimed(host);
  });
}
