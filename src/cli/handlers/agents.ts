import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { agrees } from '../../client/yes-or-no.ts';
import type { PaneInfo } from '../../protocol/pane-info.ts';
import type { TrustItem } from '../../protocol/project-setup.ts';
import { MAX_PROMPT_BYTES, TOO_LARGE } from '../../protocol/prompts.ts';
import { codeOf, messageOf, UserError } from '../../store/errors.ts';
import { trustLabel } from '../../text/reports.ts';
import { firstLine } from '../../text/words.ts';
import type { Context, Handler, Handlers } from '../handler.ts';
import { fail, printLines, type Report, styled, type Text, table } from '../output.ts';
import { receiptReport } from '../reports.ts';
import { answer } from './answer.ts';
import { stateOf } from './panes.ts';
import { startOnIssue } from './pull-requests.ts';

const started = ({ id, name, cwd }: PaneInfo) => `Started ${name} (${id}) in ${cwd}`;

const trustLines = (items: TrustItem[]): Text[] => [
  'This repository asks canopy to run these, with your rights:',
  ...items.flatMap((item) => [
    '',
    [`${trustLabel(item)}: `, item.trusted ? styled('approved', 'green') : styled('not approved', 'yellow')],
    ...item.command.split('\n').map((line) => `    ${line}`),
  ]),
];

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

const send: Handler<'send'> = async ({ args: [panes, given], options, request, misuse }) => {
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

const queue: Handler<'queue'> = async ({ args: [pane], options: { cancel, clear, retry, show }, request }) => {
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

async function listAccounts(request: Context['request']): Promise<Report> {
  const accounts = await request('account.list', {});
  if (accounts.length === 0) return { json: [], lines: ['No accounts yet. "canopy account add NAME" makes one.'] };
  const rows = accounts.map(({ name, panes, home }) => [name, panes.join(',') || '-', home]);
  return { json: accounts, lines: await table(['NAME', 'PANES', 'HOME'], rows) };
}

export const handlers: Handlers<'Agents'> = {
  send,
  queue,
  answer,

  async new({ args: [name], rest: command, options, request, misuse }) {
    const { agent: agents = [], arg: args, env: variables = {}, json, issue, allAuthors, ...others } = options;
    if (allAuthors && issue === undefined) misuse('--all-authors goes with --issue');
    const entries = Object.entries(variables);
    const env = Object.fromEntries(entries.flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])));
    const pass = entries.flatMap(([name, value]) => (value === undefined ? name : []));
    const order = { ...others, name, agents, command, args, env, pass };
    const panes = await (issue === undefined
      ? request('pane.new', order)
      : startOnIssue(request, { ...issue, allAuthors }, order));
    const lines = panes.map((pane) => started(pane) + (pane.branch ? ` on ${pane.branch}` : ''));
    return { json: agents.length > 1 ? panes : panes[0], lines };
  },

  async task({ target, args: [task], request }) {
    const pane = await request('pane.task', { pane: target, task });
    return { json: pane, lines: task === undefined ? (pane.task?.split('\n') ?? []) : [] };
  },

  async wait({ target, options: { state: states, timeout: timeoutMs }, request }) {
    const pane = await request('pane.wait', { pane: target, states, timeoutMs });
    return { json: pane, lines: [[`${pane.name} is `, stateOf(pane)]] };
  },

  async notify({ target: pane, args: [states], request }) {
    const now = await request('attention.states', { pane, states });
    return { json: now, lines: [`${now.pane} notifies of: ${now.states.join(', ') || 'nothing'}`] };
  },

  async open({ args: [what], rest: command, options: { agent, prompt, setup, pr }, request, misuse }) {
    if (pr) {
      if (what !== undefined) misuse('give a branch or --pr, not both');
      const panes = await request('pr.open', {
        ...pr,
        pane: { agents: agent ? [agent] : [], command, prompt, setup },
      });
      return { json: panes[0], lines: panes.map(started) };
    }
    if (what !== undefined) {
      const panes = await request('worktree.open', { what, agent, command, prompt, setup });
      return { json: panes[0], lines: panes.map(started) };
    }
    if (agent || prompt || command.length > 0) misuse('name the branch or worktree. "canopy open" lists them.');
    const found = await request('worktree.openable', {});
    if (found.length === 0) return { json: found, lines: ['There is nothing else to open.'] };
    const rows = found.map(({ branch, path, remote }) => [remote ?? branch ?? '(detached)', path ?? '-']);
    return { json: found, lines: await table(['BRANCH', 'WORKTREE'], rows) };
  },

  async setup({ target, options: { skip }, request }) {
    const pane = await request('setup.answer', { pane: target, answer: skip ? 'skip' : 'retry' });
    return { json: pane, lines: [started(pane)] };
  },

  async trust({ options: { yes, revoke, json }, request }) {
    if (revoke) {
      await request('trust.revoke', {});
      return { json: [], lines: ['Nothing in this repository is approved now.'] };
    }
    const items = await request('trust.list', {});
    if (items.length === 0) return { json: items, lines: ['This repository asks canopy to run nothing.'] };
    if (items.every(({ trusted }) => trusted)) return { json: items, lines: trustLines(items) };
    const lines = [...trustLines(items), ''];
    if (!yes && (json || !process.stdin.isTTY || !process.stdout.isTTY || !process.stderr.isTTY)) {
      fail('Nothing was approved. Run "canopy trust" in a terminal, or add --yes.');
      return { json: items, lines };
    }
    if (!json) printLines(lines);
    if (!yes && !(await agrees('Approve all of them?'))) throw new UserError('Nothing was approved.');
    await request('trust.approve', { shown: items.map(({ id }) => id) });
    return {
      json: items.map((item) => ({ ...item, trusted: true })),
      lines: ['Approved. canopy asks again if one of them changes.'],
    };
  },

  async sleep({ target, options: { force = false }, request }) {
    const pane = await request('pane.sleep', { pane: target, force });
    return { json: pane, lines: [`${pane.name} is asleep. It wakes when it is focused or sent a prompt.`] };
  },

  async account({ args: [verb, name], options: { yes }, request, misuse }) {
    if (verb === 'ls') return name === undefined ? listAccounts(request) : misuse('"account ls" takes no name');
    if (!name) return misuse(`name the account: canopy account ${verb} NAME`);
    if (verb === 'add') {
      const account = await request('account.add', { name });
      const next = `Sign in from its first pane: canopy new --agent AGENT --account ${name}`;
      return { json: account, lines: [`Added ${name}, with its home in ${account.home}`, next] };
    }
    if (!yes) {
      await request('account.remove', { name, dryRun: true });
      const loss = `Removing "${name}" deletes its logins and its agents' conversations for good.`;
      if (!process.stdin.isTTY || !process.stderr.isTTY) throw new UserError(`${loss} Add --yes to do that.`);
      if (!(await agrees(`${loss} Remove it?`))) throw new UserError(`"${name}" was kept.`);
    }
    return { json: await request('account.remove', { name, dryRun: false }), lines: [`Removed ${name}.`] };
  },
};
