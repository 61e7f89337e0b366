import { join } from 'node:path';
import { relearnBeforeFinalMasking } from '../../../panes/env-files.ts';
import { secrets } from '../../../panes/secrets.ts';
import { couldNotSave } from '../../../store/stored-file.ts';
import { joinRows, type PackedRow } from '../../../terminal/packed-row.ts';
import { stateFor } from '../../core/feature-state.ts';
import { carriedFor } from '../../core/handover/carried-state.ts';
import type { Host } from '../../core/host.ts';
import { log } from '../../core/log.ts';
import { capture } from '../../core/panes/capture.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { currentProfile } from '../../core/profile.ts';
import { HistoryFile, progressSchema } from './history-file.ts';
import { searchRows } from './search.ts';

const SAVE_EVERY_MS = 2000;
/** Histories are loaded a few at a time, because each file is read whole. */
const LOADED_AT_ONCE = 12;
/** A pane keeps no more history in memory than this, however much its colours make each line take. */
const MOST_BYTES_IN_MEMORY = 512 * 1024;

const progressOf = carriedFor('history', progressSchema);

const fileOf = stateFor((pane: Pane) => {
  const { project, mark, emulator } = pane;
  return new HistoryFile(join(project.stateFolder, 'history', mark), emulator, ({ done, next }) => {
    Object.assign(progressOf(pane), { done, next });
    if (next) project.host.carrier.flush();
  });
});

/** Keeps each pane's history on disk, and only its newest part in memory. */
function keepHistories(host: Host): void {
  let failing = false;
  /** A round of saves is scheduled or running. While nothing is printed, none is. */
  let due = false;

  const saveOne = async (pane: Pane) => {
    const file = fileOf(pane);
    const failure = await file.save().catch((error) => couldNotSave(file.path, error));
    const most = { rows: currentProfile().historyInMemory, bytes: MOST_BYTES_IN_MEMORY };
    if (pane.emulator.isMade) pane.emulator.scrollback.history.release(file.savedEnd, most);
    return failure;
  };
  const saveAll = async () => {
    const failure = (await Promise.all(host.projects.panes().map(saveOne))).find(Boolean);
    if (failure && !failing) host.warn(failure);
    failing = !!failure;
  };
  const allFiles = () => host.projects.panes().map(fileOf);
  const saveAfresh = () => Promise.all(allFiles().map((file) => file.noticeLoss())).then(saveAll);
  const roundIn = (ms: number) => {
    if (!due) setTimeout(round, ms).unref();
    due = true;
  };
  const round = async () => {
    const next = performance.now() + SAVE_EVERY_MS;
    await saveAll().catch(log);
    // Files are compacted one at a time, since each is read whole, and never so that the next save is late.
    for (const file of allFiles())
      if ((file.overgrown || file.unmasked) && !failing && performance.now() < next) await file.compact().catch(log);
    due = false;
    if (allFiles().some((file) => file.unsaved || file.overgrown || file.unmasked))
      roundIn(Math.max(0, next - performance.now()));
  };
  const roundSoon = () => roundIn(SAVE_EVERY_MS);

  secrets.on('learnt', roundSoon);
  host.on('profileChanged', roundSoon);
  host.on('paneAdded', (pane) => {
    // The HistoryFile is made now, because it must see every change to the screen.
    fileOf(pane);
    pane.emulator.on('change', roundSoon);
  });
  host.on('stateLost', () => void saveAfresh().catch(log));
  host.on('paneClosed', (pane) => void fileOf(pane).remove().catch(log));
  host.hook('projectRestoring', async ({ panes }) => {
    const warn = (text: string) => host.warn(text);
    for (const pane of panes) if (!pane.screenCarried) fileOf(pane).loadWhenNeeded(warn);
    const carried = panes.filter(({ screenCarried }) => screenCarried);
    const load = (pane: Pane) => fileOf(pane).load(warn, progressOf(pane));
    for (let at = 0; at < carried.length; at += LOADED_AT_ONCE)
      await Promise.all(carried.slice(at, at + LOADED_AT_ONCE).map(load));
    if (carried.length > 0) roundSoon();
  });
  host.hook('stopping', async () => {
    await saveAll();
    await relearnBeforeFinalMasking();
    for (const file of allFiles()) if (file.unmasked) await file.compact().catch(log);
  });
}

/** The history, then the screen that a full-screen program covers, and then the screen. Valid until the next output. */
async function allRows(pane: Pane): Promise<PackedRow[]> {
  const history = await fileOf(pane).rows();
  const { scrollback } = pane.emulator;
  const { rows, alternate } = pane.emulator.screen();
  return [...history, ...(alternate ? scrollback.unpacked().slice(scrollback.unpacked(0).length) : []), ...rows];
}

export function register(host: Host): void {
  host.handle('pane.capture', async ({ pane: target, history, ...options }, context) => {
    const pane = await context.pane(target);
    return { lines: capture(pane, history ? await fileOf(pane).rows() : [], options) };
  });
  host.handle('pane.rows', async ({ pane: target, always }, context) => {
    const pane = await context.pane(target);
    // A full-screen program has no history of its own.
    const { alternate, rows } = pane.emulator.screen();
    return joinRows(alternate && !always ? rows : await allRows(pane));
  });
  host.handle('history.search', async (wanted, context) => {
    const found = [];
    for (const pane of [...(await context.project()).panes]) {
      context.requester.throwIfCancelled();
      if (!pane.closed) found.push(await searchRows(pane, await allRows(pane), wanted));
    }
    return { matches: found.flatMap(({ matches }) => matches), more: found.reduce((sum, { more }) => sum + more, 0) };
  });

  keepHistories(host);
}
