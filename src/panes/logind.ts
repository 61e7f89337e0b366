// Whether systemd-logind will end the host, and every pane, when its user logs out.
import { readdir, readFile } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { join } from 'node:path';

/** A file in an earlier folder hides a file of the same name in a later one. */
const FOLDERS = ['etc/systemd', 'run/systemd', 'usr/local/lib/systemd', 'usr/lib/systemd'];

const textOf = (path: string) => readFile(path, 'utf8').catch(() => '');

/** The main file and then its drop-ins, so that the last setting is the one in force. */
async function configuration(root: string): Promise<string> {
  const mains = await Promise.all(FOLDERS.map((folder) => textOf(join(root, folder, 'logind.conf'))));
  const dropIns = new Map<string, string>();
  for (const folder of FOLDERS.map((each) => join(root, each, 'logind.conf.d')).reverse())
    for (const name of await readdir(folder).catch(() => []))
      if (name.endsWith('.conf')) dropIns.set(name, join(folder, name));
  const texts = await Promise.all([...dropIns.keys()].sort().map((name) => textOf(dropIns.get(name) ?? '')));
  return [mains.find(Boolean) ?? '', ...texts].join('\n');
}

/** What to tell the user, if this process will be killed at logout. */
export async function logoutWarning(root = '/', username = () => userInfo().username): Promise<string | undefined> {
  if (!/\/session-[^/]+\.scope$/m.test(await textOf(join(root, 'proc/self/cgroup')))) return undefined;
  const text = await configuration(root);
  const user = username();
  // The built-in default differs between distributions, and is the value that is commented out.
  const setting = (name: string) =>
    [...text.matchAll(new RegExp(`^${name} *=(.*)`, 'gm'))].at(-1)?.[1] ??
    new RegExp(`^#${name}=(.*)`, 'm').exec(text)?.[1];
  const users = (name: string, fallback: string) => (setting(name) ?? fallback).split(/\s+/).filter(Boolean);
  const only = users('KillOnlyUsers', '');
  const kills =
    only.length > 0 ? only.includes(user) : /^\s*(yes|true|on|1)\s*$/i.test(setting('KillUserProcesses') ?? '');
  if (!kills || users('KillExcludeUsers', 'root').includes(user)) return undefined;
  return (
    'logind ends your processes when you log out, agents included (KillUserProcesses). To keep them, run ' +
    '"loginctl enable-linger", then "canopy stop", and start canopy with "systemd-run --user --scope canopy".'
  );
}
