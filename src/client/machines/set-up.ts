// All that `machine add` does: it checks a machine, installs this version there, and has its host run that.
import { version } from '../../../package.json';
import { PROTOCOL } from '../../protocol/wire.ts';
import { UserError } from '../../store/errors.ts';
import { complain } from '../complain.ts';
import { isOlder } from '../requirements.ts';
import { Bridge } from '../ssh/bridge.ts';
import { RemoteShell } from '../ssh/shell.ts';
import { canAsk } from '../ssh/ssh.ts';
import { agrees } from '../yes-or-no.ts';
import { Installation } from './install.ts';
import { type MachineRecord, saveMachine } from './list.ts';
import { MachineProblem, OtherVersion } from './problem.ts';
import { type Survey, survey } from './survey.ts';

export interface SetUp extends Survey {
  /** The version that now answers there. */
  version: string;
  /** The folder that it was copied to, if it was. */
  installed: string | null;
  restarted: boolean;
}

export const hasTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY);

/** Runs one of the commands that need the host's own files, on its machine. */
export async function runThere(machine: MachineRecord, directory: string, words: string[]) {
  const bridge = await Bridge.open(machine, { ask: canAsk() });
  const answer = await bridge.order({ directory, run: words }).finally(() => bridge.destroy());
  if (answer.bridge === 'ran') return answer;
  throw new MachineProblem('message', `${machine.name} did not run "${words[0]}". Check its version of canopy.`);
}

/** Resolves to the version that answers there, and closes the bridge. It starts no host. */
export async function identify(bridge: Bridge) {
  const order = { directory: '/', protocol: PROTOCOL, start: false };
  const answer = await bridge.order(order).finally(() => bridge.destroy());
  if (answer.bridge === 'joined') return { ...answer.greeting, running: true };
  if (answer.bridge === 'idle') return { ...answer, running: false, handsOver: false };
  throw new MachineProblem(
    'message',
    'The bridge there gave an answer that does not fit. Check its version of canopy.',
  );
}

async function restartHost(machine: MachineRecord): Promise<void> {
  const { exitCode, stderr } = await runThere(machine, '/', ['restart-host']);
  if (exitCode !== 0) throw new UserError(`On ${machine.name}: ${stderr.replace(/^canopy: /, '').trim()}`);
}

/** With `yes`, nothing is asked but what ssh itself asks. No pane is ever ended. */
export async function setUp(machine: MachineRecord, yes: boolean): Promise<SetUp> {
  const { name } = machine;
  const allows = async (question: string) => yes || (hasTerminal() && (await agrees(question)));
  const shell = await RemoteShell.open(machine, canAsk());
  try {
    const found = await survey(shell, name);
    const installation = new Installation(shell, name, found.node);
    const wasInPlace = await installation.isInPlace();
    const copies = !wasInPlace && (await allows(`Copy canopy ${version} to ${installation.folder} on ${name}?`));
    if (copies) await installation.install();
    const isOurs = wasInPlace || copies;
    const bridge = await shell.becomeBridge().catch((error) => {
      if (isOurs || !(error instanceof MachineProblem) || error.kind !== 'install') throw error;
      throw new UserError(
        `${name} has no canopy that this one can use, and nothing was changed. Add --yes to copy this version to ${installation.folder} there.`,
      );
    });
    const theirs = await identify(bridge);
    await saveMachine(machine);

    const isNewer = theirs.protocol > PROTOCOL || isOlder(version, theirs.version);
    const differs = theirs.protocol !== PROTOCOL || theirs.version !== version;
    const couldRestart = isOurs && theirs.running && (copies || differs) && !isNewer;
    const question = `Restart the host on ${name} as this version? Every pane runs on.`;
    const restarted = couldRestart && theirs.handsOver === true && (await allows(question));
    if (restarted) await restartHost(machine);
    else if (couldRestart && !theirs.handsOver)
      throw new UserError(
        `This version is installed on ${name}, but the host there (${theirs.version}) is too old to hand its panes over. ` +
          `When they can be interrupted, run "canopy --on ${name} stop".`,
      );
    else if (theirs.protocol !== PROTOCOL) throw new OtherVersion(name, theirs);
    else if (couldRestart)
      complain(`The host there runs on as it was. "canopy --on ${name} restart-host" replaces it.`);
    const installed = copies ? installation.folder : null;
    return { ...found, version: restarted ? version : theirs.version, installed, restarted };
  } finally {
    shell.close();
  }
}
