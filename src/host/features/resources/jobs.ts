import { totalmem } from 'node:os';
import { execa } from 'execa';
import { type MachineState, macState } from './machine.ts';

/** Where there is no /proc, programs have to be asked, and that is the worker's job. */
export async function askMachineState(): Promise<MachineState> {
  const ask = (file: string, ...args: string[]) =>
    execa(file, args, { timeout: 5000 }).then(
      ({ stdout }) => stdout,
      () => '',
    );
  const [level, power] = await Promise.all([
    ask('/usr/sbin/sysctl', '-n', 'kern.memorystatus_level'),
    ask('/usr/bin/pmset', '-g', 'ps'),
  ]);
  return macState(level, power, totalmem());
}
