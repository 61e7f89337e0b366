import { UserError } from '../../store/errors.ts';

/** What `--on` names. The directory is as that machine knows it: absolute, or else taken from the home there. */
export interface Target {
  name: string;
  directory?: string | undefined;
}

/** Takes `--on NAME[:DIR]` off the front of a command line. After the command it would be that command's own option. */
export function takeTarget(line: string[]): { target: Target | undefined; words: string[] } {
  const [first = '', ...rest] = line;
  if (first !== '--on' && !first.startsWith('--on=')) return { target: undefined, words: line };
  const value = first === '--on' ? rest.shift() : first.slice('--on='.length);
  const [, name, directory] = /^([^:-][^:]*)(?::(.*))?$/s.exec(value ?? '') ?? [];
  if (!name)
    throw new UserError('--on needs a machine, as in "canopy --on box:shop ls". "canopy machine ls" lists them.');
  return { target: { name, directory: directory || undefined }, words: rest };
}
