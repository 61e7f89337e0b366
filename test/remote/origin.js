import { join } from 'node:path';
import { addRemote } from '../merge/steps.js';
import { checkout } from '../support/repo.js';

/** Gives main an upstream. `mate` is somebody else's clone, and `mate.publish` commits there and pushes. */
export function addOrigin(canopy) {
  const { repo, sandbox } = canopy;
  const origin = addRemote(canopy);
  repo.git('push', '--quiet', '--set-upstream', 'origin', 'main');
  repo.git('clone', '--quiet', '--branch=main', join(sandbox, 'remote.git'), join(sandbox, 'mate'));
  const mate = checkout(join(sandbox, 'mate'), repo.env);
  const publish = (files, message = 'Theirs') => {
    const commit = mate.commit(files, message);
    mate.git('push', '--quiet', 'origin', 'HEAD');
    return commit;
  };
  return { origin, mate: { ...mate, publish } };
}

export const subjects = ({ git }, range) => git('log', '--format=%s', range).split('\n');
export const filesOf = ({ git }, commit) => git('show', '--format=', '--name-only', commit).split('\n');
export const listed = async (canopy, name) => (await canopy.json(['worktrees'])).find((one) => one.name === name);

/** Makes origin an ssh remote, and puts a script in the place of ssh. */
export function throughSsh(canopy, script) {
  canopy.install('ssh', `[ "$1" = -G ] && exit 0\n${script}`);
  canopy.repo.git('remote', 'set-url', 'origin', `ssh://stand-in.invalid${join(canopy.sandbox, 'remote.git')}`);
}
