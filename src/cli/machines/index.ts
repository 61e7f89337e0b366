// All that the CLI does with other machines. It is a bundle of its own, which a command for this machine never loads.

import { complain } from '../../client/complain.ts';
import type { HostClient } from '../../client/host-client.ts';
import { connectToMachine, requireUser } from '../../client/machines/connect.ts';
import { machineNamed } from '../../client/machines/list.ts';
import { runThere } from '../../client/machines/set-up.ts';
import type { Target } from '../../client/machines/target.ts';
import { UserError } from '../../store/errors.ts';
import { visibleLines } from '../../terminal/visible-text.ts';
import type { Report } from '../output.ts';

export { panesElsewhere } from './every-machine.ts';
export { forward } from './forward.ts';
export { machine } from './manage.ts';

/** How long a command waits for a link that it has lost. Only requests that change nothing are made again. */
const PATIENCE_MS = 20_000;

export const connect = async (on: Target): Promise<HostClient> => (await connectToMachine(on, PATIENCE_MS)).host;

/** Runs a command on the machine itself, and reports what it printed as text. */
export async function runOn(on: Target, words: string[], json: boolean): Promise<Report | undefined> {
  await requireUser();
  const record = await machineNamed(on.name, complain);
  const { exitCode, stdout, stderr } = await runThere(record, on.directory ?? '~', words);
  process.stderr.write(visibleLines(stderr));
  process.exitCode = exitCode;
  if (stdout === '') return undefined;
  try {
    return { json: json && JSON.parse(stdout), lines: stdout.replace(/\n$/, '').split('\n') };
  } catch {
    throw new UserError(`${on.name} did not answer with JSON. Check its version with "canopy machine ls".`);
  }
}
