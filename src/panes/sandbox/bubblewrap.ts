import { execFile } from 'node:child_process';
import { readFile, readlink } from 'node:fs/promises';
import { delimiter, isAbsolute } from 'node:path';
import { promisify } from 'node:util';
import { messageOf, UserError } from '../../store/errors.ts';
import type { Environment } from '../environment.ts';
import { findProgram } from '../find-program.ts';

const TRIAL_TIMEOUT_MS = 20_000;
const ENV = '/usr/bin/env';
const REMEDY = 'or start the pane without a sandbox (--no-sandbox).';

/** `--die-with-parent` is left out, since a pane outlives the host that started it. */
export const ISOLATION = '--unshare-user --unshare-pid --unshare-ipc --cap-drop ALL'.split(' ');

/** From a user namespace of its own, a program can rename a mounted file, such as the worktree's `.git`. */
export const NO_NESTING = '--disable-userns';

/** All that a sandbox sees of the system. Sockets and other people's data are kept elsewhere. */
export const SYSTEM = `/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /sys /snap /nix/store /nix/var/nix/profiles
  /gnu/store /var/lib/dpkg /var/lib/ca-certificates /var/cache/fontconfig /run/current-system /run/wrappers`.split(
  /\s+/,
);

export async function systemMounts(): Promise<string[]> {
  const mounts = SYSTEM.map(async (path) => {
    const target = await readlink(path).catch(() => undefined);
    return target && /^\/?usr\//.test(target) ? ['--symlink', target, path] : ['--ro-bind-try', path, path];
  });
  const empty = ['/tmp', '/var/tmp', '/run'].flatMap((path) => ['--tmpfs', path]);
  return ['--dev', '/dev', '--proc', '/proc', ...empty, ...(await Promise.all(mounts)).flat()];
}

/** The bubblewrap programs, with their options, that have been seen to work. */
const proven = new Set<string>();

/** Ctrl+C reaches bubblewrap too, which would die of it. So it ignores the signal, and the program inside does not. */
export const underBubblewrap = (bwrap: string, mounts: string[], command: string[]) => ({
  file: ENV,
  args: [
    ...['--ignore-signal=INT,QUIT', bwrap, ...ISOLATION, ...mounts],
    ...['--', ENV, '--default-signal=INT,QUIT', '/bin/sh', '-c', 'exec "$@"', 'sh', ...command],
  ],
});

const kernelSetting = (name: string): Promise<string> =>
  readFile(`/proc/sys/${name.replaceAll('.', '/')}`, 'utf8').then(
    (text) => text.trim(),
    () => '',
  );

/** Says what is missing, from the first line that a failed trial printed and from the kernel's settings. */
export async function diagnose(bwrap: string, said: string, setting = kernelSetting): Promise<string> {
  if (/(ignore|default)-signal/.test(said))
    return `The sandbox needs an "env" that has --ignore-signal (${said}). Install GNU coreutils 8.31 or later, ${REMEDY}`;
  if (said.includes(NO_NESTING))
    return `The sandbox needs bubblewrap 0.8 or later (${said}). Install that, set sandbox_nesting = true to do with a weaker sandbox, ${REMEDY}`;
  if (/unknown option|unrecognized option/i.test(said))
    return `This bubblewrap lacks an option that the sandbox needs (${said}). Install a newer one, ${REMEDY}`;
  const failure = `bubblewrap does not work here (${said}).`;
  if (/execvp|^\S*env: .*No such file/.test(said))
    return `${failure} A program that it needs is missing. Install that, ${REMEDY}`;
  for (const name of ['kernel.unprivileged_userns_clone', 'user.max_user_namespaces']) {
    if ((await setting(name)) !== '0') continue;
    const value = name.startsWith('user') ? 15000 : 1;
    return `${failure} User namespaces are switched off. Run "sudo sysctl ${name}=${value}", ${REMEDY}`;
  }
  const isAboutNamespaces = /namespace|[ug]id map|RTM_NEW|not permitted|permission denied/i.test(said);
  const restriction = 'kernel.apparmor_restrict_unprivileged_userns';
  const profile =
    `put "abi <abi/4.0>, profile bwrap ${bwrap} flags=(unconfined) { userns, }" in /etc/apparmor.d/bwrap ` +
    'and run "sudo apparmor_parser -r /etc/apparmor.d/bwrap"';
  if (!isAboutNamespaces) return `${failure} Mend that, ${REMEDY}`;
  if ((await setting(restriction)) === '1')
    return `${failure} Ubuntu's AppArmor restricts user namespaces (${restriction}). To allow them for bubblewrap, ${profile}, ${REMEDY}`;
  return `${failure} It may not make user namespaces. A container has to be started with them allowed. On Ubuntu, AppArmor restricts them (${restriction}): ${profile}, ${REMEDY}`;
}

/** Only absolute folders are searched, since a checkout could bring a program of its own. */
export function findSystemProgram(name: string, env: Environment): Promise<string | undefined> {
  const folders = (env.PATH ?? '').split(delimiter).filter((each) => isAbsolute(each) && !/node_modules/.test(each));
  return findProgram(name, { PATH: folders.join(delimiter) }, '/');
}

/** Returns the path of bubblewrap after a trial run. Throws if it is missing or does not work here. */
export async function workingBubblewrap(env: Environment, allowsNesting: boolean): Promise<string> {
  if (process.platform !== 'linux') throw new UserError(`The sandbox needs Linux. Use that, ${REMEDY}`);
  const bwrap = await findSystemProgram('bwrap', env);
  if (!bwrap) {
    throw new UserError(
      `The sandbox needs bubblewrap, and "bwrap" is not on your PATH. Install that package, ${REMEDY}`,
    );
  }
  const options = ['--unshare-net', ...(allowsNesting ? [] : [NO_NESTING])];
  const trial = [bwrap, ...options].join(' ');
  if (proven.has(trial)) return bwrap;
  const { file, args } = underBubblewrap(bwrap, [...options, ...(await systemMounts())], ['true']);
  await promisify(execFile)(file, args, { timeout: TRIAL_TIMEOUT_MS }).catch(async (error) => {
    throw new UserError(await diagnose(bwrap, `${error.stderr || messageOf(error)}`.trim().split('\n')[0] ?? ''));
  });
  proven.add(trial);
  return bwrap;
}
