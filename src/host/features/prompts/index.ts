import { setTimeout as delay } from 'node:timers/promises';
import type { Environment } from '../../../panes/environment.ts';
import { shownState } from '../../../protocol/pane-info.ts';
import { MAX_PROMPT_BYTES, type Receipt, TOO_LARGE } from '../../../protocol/prompts.ts';
import type { CheckedParams } from '../../../protocol/requests/index.ts';
import { messageOf, UserError } from '../../../store/errors.ts';
import { receiptLine } from '../../../text/reports.ts';
import type { Host } from '../../core/host.ts';
import { paneInfo } from '../../core/panes/describe.ts';
import type { Pane } from '../../core/panes/pane.ts';
import { until } from '../../core/panes/until.ts';
import { panesNamed } from '../../core/projects/lookup.ts';
import type { Client } from '../../core/socket/client.ts';
import type { Context } from '../../core/socket/context.ts';
import { wakePane } from '../restore/index.ts';
import { type Attachment, attach } from './attachments.ts';
import type { Prompt } from './prompt.ts';
import { queueOf, queuePrompt } from './queue.ts';

export { composePrompt, isAgentPane } from './attachments.ts';
export { ENTER, OPEN_ENDED } from './deliver.ts';
export { queueOf, queuePrompt } from './queue.ts';
export { isStarting } from './readiness.ts';

/** How long a host that is stopping waits for a prompt that is being typed in. */
const LAST_DELIVERY_MS = 2000;

/** A prompt that can go at once is waited for, so that its receipt says how it went. */
const PROMPT_DELIVERY_MS = 5000;

async function wakeFor(prompt: Prompt, env: Environment): Promise<void> {
  const failed = (error: unknown) => queueOf(prompt.project).fail(prompt, messageOf(error).replace(/\.$/, ''));
  if (prompt.pane) await wakePane(prompt.pane, env).catch(failed);
}

function sendPrompt(panes: Pane[], text: string, files: Attachment[], env: Environment): Promise<Prompt[]> {
  if (!text.trim() && files.length === 0) throw new UserError('The prompt is empty. Give some text, or a file.');
  if (files.reduce((sum, { bytes }) => sum + bytes.length, Buffer.byteLength(text)) > MAX_PROMPT_BYTES)
    throw new UserError(TOO_LARGE);
  for (const pane of panes) queueOf(pane.project).mustHaveRoom(pane);
  const send = async (pane: Pane) => {
    const prompt = await queuePrompt(pane, text, files);
    await wakeFor(prompt, env);
    return prompt;
  };
  return Promise.all(panes.map(send));
}

async function receiptsFor(
  prompts: Prompt[],
  client: Client,
  { wait, timeoutMs }: { wait: boolean; timeoutMs?: number | undefined },
): Promise<Receipt[]> {
  const outcomes = Promise.all(prompts.map(({ ended, heldUp }) => (wait ? ended : Promise.race([ended, heldUp]))));
  const limitMs = wait ? (timeoutMs ?? 2 ** 31 - 1) : PROMPT_DELIVERY_MS;
  const answered = new AbortController();
  await Promise.race([outcomes, delay(limitMs, undefined, { signal: answered.signal }).catch(() => {})]);
  answered.abort();
  // An attached client hears of later deliveries too. Failures are told to everyone.
  for (const prompt of prompts.filter((each) => client.attached && each.receipt().status === 'queued')) {
    const tell = () => client.send('notice', { text: receiptLine(prompt.receipt()), tone: 'good' });
    void prompt.ended.then(() => prompt.stage === 'delivered' && tell());
  }
  return prompts.map((prompt) => prompt.receipt());
}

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
async function waitForState(pane: Pane, { states, timeoutMs }: CheckedParams<'pane.wait'>, signal: AbortSignal) {
  const betweenPrompts = () => pane.state === 'idle' && queueOf(pane.project).isAboutToPrompt(pane);
  const reached = () => (states.includes(pane.state) || states.includes(shownState(pane))) && !betweenPrompts();
  await until(pane, () => reached() || pane.state === 'exited', { timeoutMs, signal });
  if (reached()) return;
  const wanted = states.join(' or ');
  const code = pane.exitCode === null ? '' : ` with code ${pane.exitCode}`;
  if (pane.state === 'exited') throw new UserError(`${pane.name} exited${code} before it was ${wanted}.`);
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
  host.handle('pane.upload', async ({ pane, file: { name, base64 } }, context) => {
    const bytes = Buffer.from(base64, 'base64');
    if (bytes.length > MAX_PROMPT_BYTES) throw new UserError(TOO_LARGE);
    return attach(await context.pane(pane), { name, bytes });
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
    await waitForState(pane, request, context.client.gone);
    return paneInfo(pane);
  });

  host.hook('projectRestoring', (project) => queueOf(project).load());
  host.hook('stopping', () =>
    Promise.race([Promise.all([...host.projects].map((project) => queueOf(project).stop())), delay(LAST_DELIVERY_MS)]),
  );
}
