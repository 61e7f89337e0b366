import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { eventually } from '../support/eventually.js';

const AWKWARD = fileURLToPath(new URL('awkward-agent.js', import.meta.url));

export const read = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');

/** The fake agent. `log()` is every prompt that it has submitted and every answer that it has been given. */
export async function loggingAgent(canopy, name, ...args) {
  const path = join(canopy.sandbox, `${name}.log`);
  const pane = await canopy.agent(name, '--env', `FAKE_LOG=${path}`, ...args);
  const log = () => read(path).split('\n').filter(Boolean).map(JSON.parse);
  return { ...pane, path, log, logged: (count) => eventually(() => log().length >= count && log()) };
}

export async function asks(canopy, name, command) {
  await canopy.run(['send', name, `run ${command}`, '--wait']);
  await canopy.reaches(name, 'waiting');
}

/** See awkward-agent.js. `keys()` is every byte that it has been sent. */
export async function awkwardAgent(canopy, name, ...args) {
  const path = join(canopy.sandbox, `${name}.keys`);
  const command = [process.execPath, AWKWARD, ...args];
  await canopy.run(['new', name, '--no-worktree', '--agent', 'fake', '--env', `KEY_LOG=${path}`, '--', ...command]);
  await canopy.reaches(name, args[0] === 'working' ? 'working' : 'idle,waiting');
  return { keys: () => read(path) };
}
