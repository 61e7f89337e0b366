// What tells this machine from others that share its disks. No one sign is enough: a hostname changes, a cloned image
// brings its machine id along, and a container or a Mac may have none.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { hostname } from 'node:os';

function textOf(file: string): string {
  try {
    return readFileSync(file, 'utf8').trim();
  } catch {
    return '';
  }
}

/** The id is empty where the system has none. */
export const thisMachine = (): { id: string; name: string } => ({
  id: textOf('/etc/machine-id') || textOf('/var/lib/dbus/machine-id'),
  name: hostname(),
});

let boot: string | undefined;

/** The same for every process of the running kernel, and for no other. Empty where the system does not say. */
export function thisBoot(): string {
  // The module is loaded here, since most commands start no program.
  const askMacOs = () =>
    createRequire(import.meta.url)('node:child_process')
      .spawnSync('/usr/sbin/sysctl', ['-n', 'kern.bootsessionuuid'], { encoding: 'utf8' })
      .stdout?.trim() ?? '';
  boot ??= process.platform === 'darwin' ? String(askMacOs()) : textOf('/proc/sys/kernel/random/boot_id');
  return boot;
}
