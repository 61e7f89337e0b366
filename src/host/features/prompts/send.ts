import { setTimeout as delay } from 'node:timers/promises';
import type { Environment } from '../../../panes/environment.ts';
import { MAX_PROMPT_BYTES, type Receipt, TOO_LARGE } from '../../../protocol/prompts.ts';
import { messageOf, UserError } from '../../../store/errors.ts';
import { receiptLine } from '../../../text/reports.ts';
import type { Pane } from '../../core/panes/pane.ts';
import type { Client } from '../../core/socket/client.ts';
import { wakePane } from '../restore/index.ts';
import type { Attachment } from './attachments.ts';
import type { Prompt } from './prompt.ts';
import { queueOf, queuePrompt } from './queue.ts';

/** A prompt that can go at once is waited for, so that its receipt says how it went. */
const PROMPT_DELIVERY_MS = 5000;

export async function wakeFor(prompt: Prompt, env: Environment): Promise<void> {
  const failed = (error: unknown) => queueOf(prompt.project).fail(prompt, messageOf(error).replace(/\.$/, ''));
  if (prompt.pane) await wakePane(prompt.pane, env).catch(failed);
}

export function sendPrompt(panes: Pane[], text: string, files: Attachment[], env: Environment): Promise<Prompt[]> {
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

export async function receiptsFor(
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
