import { isRunning } from '../support/canopy.js';
import { eventually } from '../support/eventually.js';

export async function killHost(canopy) {
  const { pid } = await canopy.json(['status']);
  process.kill(pid, 'SIGKILL');
  await eventually(() => !isRunning(pid));
}
