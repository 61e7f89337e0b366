import { basename } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { programName } from '../../../agents/recognise.ts';
import { matchesName } from '../../../panes/credentials.ts';
import { UserError } from '../../../store/errors.ts';
import { parseKeyName } from '../../../terminal/key-names.ts';
import type { Host } from '../../core/host.ts';
import { claimOf } from '../../core/panes/close.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { panesNamed } from '../../core/projects/lookup.ts';
import { pressKeys } from './keys.ts';
import { expandWords, runCommand } from './run.ts';
import { listTargets } from './targets.ts';

/** A key waits this long for a stalled reading, and then runs its binding. */
const PATIENCE_MS = 1000;

async function isInForeground(pane: Pane | undefined, programs: string[]): Promise<boolean> {
  if (!pane?.pty) return false;
  const isNamed = (name: string) => matchesName(programs, basename(name));
  if (isNamed(pane.pty.foreground ?? '')) return true;
  // The terminal knows only the leader of the job, which for `git commit` or a wrapper script is not the editor.
  const reading = pane.project.host.sampler.readTrees([claimOf(pane)], 'samples');
  const readings = await Promise.race([reading, delay(PATIENCE_MS, undefined, { ref: false })]);
  return readings?.[0]?.sample?.commands.some((argv) => isNamed(argv[0] ?? '') || isNamed(programName(argv))) ?? false;
}

export function register(host: Host): void {
  host.handle('command.expand', expandWords);
  host.handle('command.run', runCommand);
  host.handle('command.passes', ({ programs }, { attached }) => isInForeground(attached.focused, programs));
  host.handle('command.targets', listTargets);
  host.handle('pane.keys', async ({ panes: list, keys: names }, context) => {
    const keys = names.flatMap((name) => parseKeyName(name) ?? []);
    if (keys.length < names.length) throw new UserError('One of those is no key. Keys look like C-c, Up or F5.');
    const panes = panesNamed(await context.project(), list);
    const guarded = list.includes(',') || list.trim() === 'all';
    const pressed = await Promise.all(panes.map((pane) => pressKeys(pane, keys, guarded)));
    const namesOf = (outcome: boolean) =>
      panes.filter((_, index) => pressed[index] === outcome).map(({ name }) => name);
    return { pressed: namesOf(true), heldOut: namesOf(false) };
  });
}
