import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { MAX_PROMPT_BYTES, type Receipt, TOO_LARGE } from '../../protocol/prompts.ts';
import { codeOf, messageOf, UserError } from '../../store/errors.ts';
import { receiptLine } from '../../text/reports.ts';
import { firstLine } from '../../text/words.ts';
import type { Handler } from '../handler.ts';
import { fail, type Report, styled, table } from '../output.ts';

const PREVIEW_LENGTH = 40;

/** Reads a file, or stdin for `-`. Reading stops at the limit, so that an endless source is refused too. */
async function readLimited(path: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    if (path !== '-' && (await stat(path)).size > MAX_PROMPT_BYTES) throw new UserError(TOO_LARGE);
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
      size += chunk.length;
      if (size > MAX_PROMPT_BYTES) throw new UserError(TOO_LARGE);
      chunks.push(chunk);
    }
  } catch (error) {
    if (error instanceof UserError) throw error;
    const cause = { ENOENT: 'there is no such file', EISDIR: 'it is a directory' }[codeOf(error) ?? ''];
    throw new UserError(`Cannot read ${path}: ${cause ?? messageOf(error)}. Nothing was sent.`);
  }
  return Buffer.concat(chunks);
}

function receiptReport(receipts: Receipt[]): Report {
  const failed = receipts.filter(({ status }) => status === 'failed');
  for (const receipt of failed) fail(`${receiptLine(receipt)} "canopy queue" keeps the text until it is cancelled.`);
  return { json: receipts, lines: receipts.filter((receipt) => !failed.includes(receipt)).map(receiptLine) };
}

export const send: Handler<'send'> = async ({ args: [panes, given], options, request, misuse }) => {
  const { file: sources = [], name, timeout: timeoutMs, wait = timeoutMs !== undefined } = options;
  const textFromStdin = given === '-' || (given === undefined && sources.length === 0);
  if (given === undefined && textFromStdin && process.stdin.isTTY) misuse('give the prompt, or pipe it in');
  if (sources.filter((path) => path === '-').length + Number(textFromStdin) > 1) misuse('stdin can be read only once');
  if (name !== undefined && sources.length !== 1 && !sources.includes('-')) misuse('--name goes with one --file');
  const text = textFromStdin ? (await readLimited('-')).toString() : (given ?? '');
  const files = [];
  let size = Buffer.byteLength(text);
  for (const path of sources) {
    const bytes = await readLimited(path);
    size += bytes.length;
    if (size > MAX_PROMPT_BYTES) throw new UserError(TOO_LARGE);
    const chosen = path === '-' || sources.length === 1 ? name : undefined;
    files.push({ name: chosen ?? (path === '-' ? 'stdin' : basename(path)), base64: bytes.toString('base64') });
  }
  const receipts = await request('prompt.send', { panes, text, files, wait, timeoutMs });
  if (wait && receipts.some(({ status }) => status === 'queued'))
    fail('Timed out. What is queued will still be delivered; "canopy queue --cancel ID" takes it back.');
  return receiptReport(receipts);
};

export const queue: Handler<'queue'> = async ({ args: [pane], options: { cancel, clear, retry, show }, request }) => {
  if (retry !== undefined) return receiptReport(await request('prompt.retry', { id: retry }));
  if (cancel !== undefined || clear) {
    const dropped = await request('prompt.cancel', { pane, id: cancel });
    return { json: dropped, lines: dropped.map(({ id, pane }) => `Cancelled ${id} for ${pane}.`) };
  }
  const prompts = await request('prompt.list', { pane });
  if (show !== undefined) {
    const prompt = prompts.find(({ id }) => id === show);
    if (!prompt) throw new UserError(`There is no prompt "${show}" in the queue. "canopy queue" lists them.`);
    return process.stdout.isTTY
      ? { json: prompt, lines: prompt.text.split('\n') }
      : { json: prompt, raw: `${prompt.text}\n` };
  }
  if (prompts.length === 0) return { json: prompts, lines: ['No prompt is queued.'] };
  const rows = prompts.map(({ id, pane, status, text, reason }) => [
    id,
    pane,
    styled(status, status === 'failed' ? 'red' : undefined),
    firstLine(text).slice(0, PREVIEW_LENGTH),
    reason ?? '',
  ]);
  return { json: prompts, lines: await table(['ID', 'PANE', 'STATUS', 'PROMPT', 'WHY'], rows) };
};
