import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { complain } from '../../client/complain.ts';
import { MAX_PROMPT_BYTES, type Receipt, receiptLine, TOO_LARGE } from '../../protocol/prompts.ts';
import { codeOf, messageOf, Refusal } from '../../store/refusal.ts';
import { type CliCommand, option } from '../command.ts';
import type { Report } from '../output.ts';
import { milliseconds } from './panes.ts';

/** `-` is stdin. Reading stops at the limit, so that an endless source is refused too. */
async function readLimited(path: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    if (path !== '-' && (await stat(path)).size > MAX_PROMPT_BYTES) throw new Refusal(TOO_LARGE);
    for await (const chunk of path === '-' ? process.stdin : createReadStream(path)) {
      size += chunk.length;
      if (size > MAX_PROMPT_BYTES) throw new Refusal(TOO_LARGE);
      chunks.push(chunk);
    }
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const cause = { ENOENT: 'there is no such file', EISDIR: 'it is a directory' }[codeOf(error) ?? ''];
    throw new Refusal(`Cannot read ${path}: ${cause ?? messageOf(error)}. Nothing was sent.`);
  }
  return Buffer.concat(chunks);
}

export function receiptReport(receipts: Receipt[]): Report {
  const failed = receipts.filter(({ status }) => status === 'failed');
  for (const receipt of failed)
    complain(`${receiptLine(receipt)} "canopy queue" keeps the text until it is cancelled.`);
  if (failed.length > 0) process.exitCode = 1;
  return { json: receipts, lines: receipts.filter((receipt) => !failed.includes(receipt)).map(receiptLine) };
}

export const sendCommand: CliCommand<{ file?: string[]; name?: string; wait?: true; timeout?: number }> = {
  usage: 'send <panes> [text]',
  summary: 'Queue a prompt for when each pane is ready; without text or a file, the prompt is read from stdin',
  options: [
    option('--file <path>', 'attach a file, or stdin for "-"; repeatable').argParser((path, earlier: string[] = []) => [
      ...earlier,
      path,
    ]),
    option('--name <name>', 'what to call the file from stdin, or the only file'),
    option('--wait', 'block until it is delivered'),
    option('--timeout <seconds>', 'stop waiting, with exit status 1, after this long; it stays queued')
      .argParser(milliseconds)
      .implies({ wait: true }),
  ],
  examples: [
    'canopy send all "Run the tests and commit"',
    'npm test 2>&1 | canopy send fix "Why does this fail?" --file - --name test.log',
    'canopy send fix,try --wait < plan.md',
  ],
  async run({ args: [panes = '', given], options, host, misuse }) {
    const { file: sources = [], name, wait = false, timeout: timeoutMs } = options;
    const textFromStdin = given === '-' || (given === undefined && sources.length === 0);
    if (given === undefined && textFromStdin && process.stdin.isTTY) misuse('give the prompt, or pipe it in');
    if (sources.filter((path) => path === '-').length + Number(textFromStdin) > 1)
      misuse('stdin can be read only once');
    if (name !== undefined && sources.length !== 1 && !sources.includes('-')) misuse('--name goes with one --file');
    const text = textFromStdin ? (await readLimited('-')).toString() : (given ?? '');
    const files = [];
    let size = Buffer.byteLength(text);
    for (const path of sources) {
      const bytes = await readLimited(path);
      size += bytes.length;
      if (size > MAX_PROMPT_BYTES) throw new Refusal(TOO_LARGE);
      const chosen = path === '-' || sources.length === 1 ? name : undefined;
      files.push({ name: chosen ?? (path === '-' ? 'stdin' : basename(path)), base64: bytes.toString('base64') });
    }
    const receipts = await (await host()).request('prompt.send', { panes, text, files, wait, timeoutMs });
    if (wait && receipts.some(({ status }) => status === 'queued')) {
      complain('Timed out. What is queued will still be delivered; "canopy queue --cancel ID" takes it back.');
      process.exitCode = 1;
    }
    return receiptReport(receipts);
  },
};
