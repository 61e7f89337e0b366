import { setTimeout as delay } from 'node:timers/promises';
import { Refusal } from '../../../store/refusal.ts';
import type { Host } from '../../core/host.ts';
import { panesNamed } from '../../core/projects/lookup.ts';
import type { Context } from '../../core/socket/context.ts';
import { queueOf } from './queue.ts';
import { receiptsFor, sendPrompt, wakeFor } from './send.ts';

async function promptsIn(context: Context, target: string | undefined) {
  const pane = target === undefined ? undefined : await context.pane(target);
  return queueOf(pane?.project ?? (await context.project())).prompts(pane);
}

async function promptWithId(context: Context, id: string, target?: string) {
  const prompt = (await promptsIn(context, target)).find((each) => each.id === id);
  if (prompt) return prompt;
  throw new Refusal(`There is no prompt "${id}" in the queue; it may have been delivered. "canopy queue" lists them.`);
}

const LAST_DELIVERY_MS = 2000;

function keepQueues(host: Host): void {
  host.projects.restorers.push((project) => queueOf(project).load());
  host.lastTasks.push(() =>
    Promise.race([Promise.all([...host.projects].map((project) => queueOf(project).stop())), delay(LAST_DELIVERY_MS)]),
  );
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
    if (inTime.length === 0 && prompts.length > 0) throw new Refusal('Too late: that prompt is being typed in now.');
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

  keepQueues(host);
}
