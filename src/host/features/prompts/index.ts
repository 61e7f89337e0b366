import { setTimeout as delay } from 'node:timers/promises';
import { shownState } from '../../../protocol/pane-info.ts';
import type { CheckedParams } from '../../../protocol/requests/index.ts';
import { UserError } from '../../../store/errors.ts';
import type { Host } from '../../core/host.ts';
import { paneInfo } from '../../core/panes/describe.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { until } from '../../core/panes/until.ts';
import { panesNamed } from '../../core/projects/lookup.ts';
import type { Client } from '../../core/socket/client.ts';
import type { Context } from '../../core/socket/context.ts';
import { queueOf } from './queue.ts';
import { receiptsFor, sendPrompt, wakeFor } from './send.ts';

export { composePrompt } from './attachments.ts';
export { ENTER, OPEN_ENDED } from './deliver.ts';
export { queueOf, queuePrompt } from './queue.ts';
export { isStarting } from './readiness.ts';

/** How long a host that is stopping waits for a prompt that is being typed in. */
const LAST_DELIVERY_MS = 2000;

async function promptsIn(context: Context, target: string | undefined) {
  const pane = target === undefined ? undefined : await context.pane(target);
  return queueOf(pane?.project ?? (await context.project())).prompts(pane);
}

async function promptWithId(context: Context, id: string, target?: string) {
  const prompt = (await promptsIn(context, target)).find((each) => each.id === id);
  if (prompt) return prompt;
  throw new UserError(
    `There is no prompt "${id}" in the queue; it may have been delivered. "canopy queue" lists them.`,
  );
}

/** Resolves when the pane is in one of the states. A pane that is idle between two queued prompts does not count. */
async function waitForState(
  pane: Pane,
  { states, timeoutMs }: CheckedParams<'pane.wait'>,
  client: Client,
): Promise<void> {
  const betweenPrompts = () => pane.state === 'idle' && queueOf(pane.project).isAboutToPrompt(pane);
  const reached = () => (states.includes(pane.state) || states.includes(shownState(pane))) && !betweenPrompts();
  await until(pane, () => reached() || pane.state === 'exited', { timeoutMs, signal: client.gone });
  if (reached()) return;
  const wanted = states.join(' or ');
  if (pane.state === 'exited')
    throw new UserError(
      `${pane.name} exited${pane.exitCode === null ? '' : ` with code ${pane.exitCode}`} before it was ${wanted}.`,
    );
  if (pane.closed) throw new UserError(`${pane.name} was closed before it was ${wanted}.`);
  if (betweenPrompts()) throw new UserError(`Timed out: ${pane.name} is about to get a queued prompt.`);
  throw new UserError(`Timed out: ${pane.name} is ${pane.state}, not ${wanted}.`);
}

export function register(host: Host): void {
  host.handle('prompt.send', async ({ panes, text, files, ...patience }, context) => {
    const targets = panesNamed(await context.project(), panes);
    const attachments = files.map(({ name, base64 }) => ({ name, bytes: Buffer.from(base64, 'base64') }));
    return receiptsFor(await sendPrompt(targets, text, attachments, context.client.env), context.client, patience);
  });
  host.handle('prompt.list', async ({ pane }, context) =>
    (await promptsIn(context, pane)).map((prompt) => prompt.listed()),
  );
  host.handle('prompt.cancel', async ({ pane, id, keep }, context) => {
    const prompts = id === undefined ? await promptsIn(context, pane) : [await promptWithId(context, id, pane)];
    const inTime = prompts.filter(({ stage }) => stage !== 'sending');
    if (inTime.length === 0 && prompts.length > 0) throw new UserError('Too late: that prompt is being typed in now.');
    const listed = inTime.map((prompt) => prompt.listed());
    await Promise.all(inTime.map((prompt) => queueOf(prompt.project)[keep ? 'withdraw' : 'cancel'](prompt)));
    return listed;
  });
  host.handle('prompt.retry', async ({ id }, context) => {
    const failed = await promptWithId(context, id);
    const prompt = await queueOf(failed.project).retry(failed);
    await wakeFor(prompt, context.client.env);
    return receiptsFor([prompt], context.client, { wait: false });
  });
  host.handle('pane.wait', async (request, context) => {
    const pane = await context.pane(request.pane);
    await waitForState(pane, request, context.client);
    return paneInfo(pane);
  });

  host.hook('projectRestoring', (project) => queueOf(project).load());
  host.hook('stopping', () =>
    Promise.race([Promise.all([...host.projects].map((project) => queueOf(project).stop())), delay(LAST_DELIVERY_MS)]),
  );
}
