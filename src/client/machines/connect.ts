// How a command, or the interface before it has taken the terminal, reaches the machine that `--on` names.
import { UserError } from '../../store/errors.ts';
import { complain } from '../complain.ts';
import { findHost } from '../connect.ts';
import { canAsk } from '../ssh/ssh.ts';
import { agrees } from '../yes-or-no.ts';
import { machineNamed } from './list.ts';
import { Machine } from './machine.ts';
import { OtherVersion } from './problem.ts';
import { hasTerminal, setUp } from './set-up.ts';
import type { Target } from './target.ts';

/** Another machine's host takes every client for the user, so this machine's is asked whether it is an agent. */
export async function requireUser(): Promise<void> {
  const token = process.env.CANOPY_TICKET;
  if (!token) return;
  const host = (await findHost('/'))?.host;
  if (host) await host.request('machine.use', {}).finally(() => host.close());
  else if (!token.startsWith('user-') || process.env.CANOPY_SANDBOX)
    throw new UserError('An agent may not use other machines. Run this from a shell pane or another terminal.');
}

/** Resolves once the machine is connected. If its canopy is too old, the user is offered this one. */
export async function connectToMachine({ name, directory }: Target, patienceMs = 0): Promise<Machine> {
  await requireUser();
  const record = await machineNamed(name, complain);
  const connect = async () => {
    const machine = new Machine(record, { directory, ask: canAsk(), patienceMs });
    await machine.ready().catch((error) => {
      machine.close();
      throw error;
    });
    return machine;
  };
  return connect().catch(async (error) => {
    if (!(error instanceof OtherVersion && error.isOlder && hasTerminal())) throw error;
    const question = `${error.situation}\nInstall this version there and restart its host? Every pane runs on.`;
    if (!(await agrees(question))) throw new UserError(`Nothing was changed. ${error.remedy}`);
    await setUp(record, true);
    return connect();
  });
}
