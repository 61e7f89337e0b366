// Real file systems for a test's repository. Mounting takes a right that even root may lack in a container, and that
// no installation gives, so these skip in CI too.
import { spawn, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { Canopy } from './canopy.js';
import { eventually } from './eventually.js';
import { checkout } from './repo.js';

const CASELESS = fileURLToPath(new URL('caseless-disk.py', import.meta.url));

/** A canopy whose repository is a clone on a disk that `mount(place, spareFolder)` provides. */
async function canopyOn(mount) {
  const folder = mkdtempSync(join(tmpdir(), 'canopy-disk-'));
  const [disk, spare] = [join(folder, 'disk'), join(folder, 'spare')];
  for (const each of [disk, spare]) mkdirSync(each);
  // Clean-ups run in reverse order, so the host has stopped by then.
  let server;
  onTestFinished(async () => {
    spawnSync('umount', ['--lazy', disk]);
    server?.kill();
    await eventually(() => !server || server.exitCode !== null || server.signalCode !== null);
    rmSync(folder, { recursive: true, force: true });
  });
  server = await mount(disk, spare);
  const canopy = new Canopy();
  const root = join(disk, 'repo');
  canopy.repo.git('clone', '--quiet', '--no-local', '.', root);
  canopy.repo = { ...canopy.repo, ...checkout(root, canopy.repo.env), root };
  return Object.assign(canopy, { disk });
}

export const onSmallDisk = ({ skip }, megabytes) =>
  canopyOn((disk) => {
    if (spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${megabytes}m`, 'tmpfs', disk]).status !== 0)
      skip('needs the right to mount a small file system');
  });

/** It keeps case and ignores it, as a Mac's does. */
export const onCaselessDisk = ({ skip }) =>
  canopyOn(async (disk, spare) => {
    const server = spawn('/usr/bin/python3', [CASELESS, spare, disk], { stdio: 'ignore' });
    let ended = false;
    for (const event of ['exit', 'error']) server.on(event, () => (ended = true));
    await eventually(() => ended || statSync(disk).dev !== statSync(spare).dev);
    if (ended) skip('needs python3-fusepy and the right to mount a FUSE file system');
    return server;
  });
