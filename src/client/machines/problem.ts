import { version } from '../../../package.json';
import { PROTOCOL } from '../../protocol/wire.ts';
import { UserError } from '../../store/errors.ts';

/**
 * - `link`: the network, or a host that does not answer. It may mend itself.
 * - `login`: ssh needs a password or a host key confirmed, or was refused.
 * - `install`: canopy does not run there.
 * - `version`: the two ends cannot talk.
 * - `stopped`: its host is not running.
 * - `refused`: the bridge could not do as it was asked, for example open the directory.
 * - `message`: it sent something that canopy does not accept.
 */
export type ProblemKind = 'link' | 'login' | 'install' | 'version' | 'stopped' | 'refused' | 'message';

const SUMMARIES: Partial<Record<ProblemKind, string>> = {
  login: 'needs login',
  install: 'not installed',
  version: 'other version',
  stopped: 'stopped',
};

/** Why a machine cannot be used. The message names the machine and the remedy, and is safe to print. */
export class MachineProblem extends UserError {
  constructor(
    readonly kind: ProblemKind,
    message: string,
  ) {
    super(message);
  }

  /** The machine's state in a word or two, for a list. */
  get summary(): string {
    return SUMMARIES[this.kind] ?? 'unreachable';
  }
}

export const howToInstall = (name: string): string =>
  `"canopy machine add ${name}" installs this version there, and "canopy --on ${name} restart-host" starts it while every pane runs on.`;

export class OtherVersion extends MachineProblem {
  readonly isOlder: boolean;
  readonly situation: string;
  readonly remedy: string;

  constructor(name: string, theirs: { version: string; protocol: number }) {
    const isOlder = theirs.protocol < PROTOCOL;
    const situation = `This is canopy ${version}, and the one on ${name} (${theirs.version}) is too ${isOlder ? 'old' : 'new'} to work with it.`;
    const remedy = `${isOlder ? '' : 'Upgrade this one. To go back there instead, '}${howToInstall(name)}`;
    super('version', `${situation} ${remedy}`);
    this.situation = situation;
    this.remedy = remedy;
    this.isOlder = isOlder;
  }
}
