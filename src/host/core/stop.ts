// Stopping the host. Every step has a time limit, so no hung git, disk or process can keep it from ending.
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { UserError } from '../../store/errors.ts';
import { paths } from '../../store/paths.ts';
import { couldNotSave, saveAgain, writeAtomically } from '../../store/stored-file.ts';
import type { Host } from './host.ts';
import { log } from './log.ts';

const STEP_LIMIT_MS = 8000;
/** Room for what is written only at the very end: the last scrollback and timeline entries. */
const LAST_WRITES_BYTES = 128 * 1024;

/** Returns why a folder would not take the last writes, if it would not. */
async function tryWriting(folder: string): Promise<string[]> {
  const probe = join(folder, 'probe');
  try {
    await writeAtomically(probe, Buffer.alloc(LAST_WRITES_BYTES));
    await rm(probe, { force: true });
    return [];
  } catch (error) {
    return [couldNotSave(`the latest scrollback in ${folder}`, error)];
  }
}

async function saveEverything(host: Host): Promise<string[]> {
  const projects = [...host.projects];
  await Promise.all(projects.map((project) => project.saveIfUsed()));
  const failures = await saveAgain();
  for (const { panes, stateFolder } of projects)
    if (panes.some(({ pty }) => pty)) failures.push(...(await tryWriting(stateFolder)));
  return failures;
}

/** Saves, and refuses if anything would be lost by stopping. Nothing has been ended by then. */
export async function requireSaved(host: Host, refusal: string): Promise<void> {
  const tooSlow = [`The disk that holds ${paths.state} does not answer.`];
  const failures = await Promise.race([saveEverything(host), delay(STEP_LIMIT_MS, tooSlow)]);
  if (failures.length === 0) return;
  throw new UserError(`${failures.join('\n')}\n${refusal}`);
}

export async function shutDown(host: Host): Promise<never> {
  let hung = false;
  const step = async (name: string, tasks: Promise<unknown>[]) => {
    if (await Promise.race([Promise.allSettled(tasks), delay(STEP_LIMIT_MS)])) return;
    hung = true;
    log(`Gave up waiting for ${name}.`);
  };
  const projects = [...host.projects];
  for (const client of host.audience) client.send('goodbye', { text: 'canopy was stopped.' });
  await step('the last saves', [rm(paths.socket, { force: true }), host.runHooks('stopping')]);
  await step('the projects to be saved', [saveAgain(), ...projects.map((project) => project.saveForTheLastTime())]);
  await step(
    "the panes' processes to end",
    projects.map((project) => project.endProcesses()),
  );
  await host.worker.stop();
  log('stopped');
  // An ordinary exit waits for any file operation that is still stuck.
  if (hung) process.kill(process.pid, 'SIGKILL');
  process.exit(0);
}
