import { complain } from '../../client/complain.ts';
import { requestWithTerminal } from '../../client/relay.ts';
import type { PaneInfo } from '../../protocol/pane-info.ts';
import type { Feedback, PullRequestInfo } from '../../protocol/pull-requests.ts';
import type { Params } from '../../protocol/requests/index.ts';
import { messageOf, UserError } from '../../store/errors.ts';
import { hasFeedback, leftOutNote, statusWords } from '../../text/pull-requests.ts';
import type { Context, Handler } from '../handler.ts';
import { fail, fittedTable, type Report, styled } from '../output.ts';
import { receiptReport, removalLines } from '../reports.ts';
import { namesSeveral, runForEach } from '../several.ts';

type Input = Parameters<Handler<'pr'>>[0];
type Verb = Input['args'][0];

/** The options that each verb takes. The values that commander fills in for the others are not the user's. */
const OPTIONS: Record<Verb, string[]> = {
  create: ['title', 'body', 'draft', 'ready', 'message', 'base', 'remote', 'new', 'anyway', 'verify'],
  status: [],
  send: ['allAuthors', 'dryRun'],
  merge: ['merge', 'squash', 'rebase', 'head', 'anyway', 'remove'],
};

const namesIn = (list: string): string[] => [...new Set(list.split(',').flatMap((name) => name.trim() || []))];

async function status(list: string | undefined, { request }: Input): Promise<Report> {
  const names = list === undefined || list === 'all' ? [undefined] : namesIn(list);
  const found = (await Promise.all(names.map((worktree) => request('pr.status', { worktree })))).flat();
  const only = names.length === 1 ? names[0] : undefined;
  const json = only === undefined ? found : (found[0] ?? null);
  const none = `${only === undefined ? 'No worktree has a' : `${only} has no`} pull request. "canopy pr create ${only ?? 'PANE'}" opens one.`;
  if (found.length === 0) return { json, lines: [none] };
  const rowOf = (pr: PullRequestInfo) => [
    pr.worktree,
    `#${pr.number}`,
    pr.state,
    pr.head.slice(0, 7),
    styled(
      statusWords(pr),
      pr.checks === 'failing' || pr.review === 'changes_requested' || pr.conflict ? 'red' : undefined,
    ),
    pr.url,
  ];
  const removals = found
    .filter(({ state }) => state === 'merged')
    .map((pr) => `#${pr.number} is merged: "canopy rm ${pr.worktree}" removes its worktree.`);
  return {
    json,
    lines: [
      ...(await fittedTable(['WORKTREE', 'PR', 'STATE', 'HEAD', 'STATUS', 'URL'], found.map(rowOf), ['HEAD', 'URL'])),
      ...removals,
    ],
  };
}

async function create(worktree: string, { options, connect }: Input): Promise<Report> {
  const { title, body, message, base, remote, anyway, verify } = options;
  const draft = options.ready ? false : options.draft;
  const order = { worktree, title, body, draft, message, base, remote, anyway, verify, new: options.new };
  const { pr, created, warnings } = await requestWithTerminal(await connect(), 'pr.create', order);
  for (const warning of warnings) complain(warning);
  return { json: pr, lines: [`${created ? 'Opened' : 'Updated'} #${pr.number}: ${pr.title}`, pr.url] };
}

async function feedbackFor(worktree: string, { options: { allAuthors }, request }: Input): Promise<Feedback> {
  const feedback = await request('pr.feedback', { worktree, allAuthors });
  const note = `${leftOutNote(feedback.leftOut)} To include it, add --all-authors; --dry-run prints the prompt first.`;
  if (!feedback.text) throw new UserError(`Nothing of #${feedback.number} was sent. ${note}`);
  if (feedback.leftOut.length > 0) complain(note);
  return feedback;
}

/** Of several worktrees, one that fails does not hold up the others. */
async function send(list: string, input: Input): Promise<Report> {
  const { request, options } = input;
  const names =
    list === 'all' ? (await request('pr.status', {})).filter(hasFeedback).map((pr) => pr.worktree) : namesIn(list);
  if (names.length === 0) throw new UserError('No pull request has a failed check or an unresolved thread to send.');
  const prompts: Feedback[] = [];
  for (const name of names) {
    const feedback = await feedbackFor(name, input).catch((error) =>
      names.length > 1 ? fail(messageOf(error)) : Promise.reject(error),
    );
    if (feedback) prompts.push(feedback);
  }
  if (options.dryRun) return { json: prompts, raw: prompts.map(({ text }) => `${text}\n`).join('\n') };
  const receipts = await Promise.all(prompts.map(({ pane, text }) => request('prompt.send', { panes: pane.id, text })));
  return receiptReport(receipts.flat());
}

async function merge(worktree: string, { options, request }: Input): Promise<Report> {
  const method = (['merge', 'squash', 'rebase'] as const).find((name) => options[name]);
  const pr = await request('pr.merge', { worktree, method, head: options.head, anyway: options.anyway });
  const merged = `Merged #${pr.number}: ${pr.title}`;
  if (!options.remove) return { json: pr, lines: [merged, `"canopy rm ${worktree}" removes its worktree.`] };
  const removed = await request('worktree.remove', { worktree }).catch((error) =>
    fail(`Merged, but not removed. ${messageOf(error)}`),
  );
  return { json: { ...pr, removed }, lines: [merged, ...(removed ? removalLines(removed) : [])] };
}

export const pr: Handler<'pr'> = async (input) => {
  const [verb, worktree] = input.args;
  const given = Object.entries(input.options).filter(
    ([name, value]) => name !== 'json' && !(name === 'verify' && value),
  );
  const [foreign] = given.find(([name]) => !OPTIONS[verb].includes(name)) ?? [];
  if (foreign) {
    const flag =
      foreign === 'verify' ? 'no-verify' : foreign.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
    input.misuse(`"pr ${verb}" does not take --${flag}`);
  }
  if (verb === 'status') return status(worktree, input);
  if (worktree === undefined) return input.misuse(`name the pane or worktree: canopy pr ${verb} PANE`);
  const command = { target: 'worktree', several: 'shipping' } as const;
  const order = { command, target: worktree, options: { json: input.options.json } };
  if (verb === 'create' && namesSeveral(order)) return runForEach(order, input, (each) => create(each, input));
  return { create, send, merge }[verb](worktree, input);
};

/** Starts panes on an issue. The user's own prompt follows the issue's text. */
export async function startOnIssue(
  request: Context['request'],
  issue: Params<'issue.prompt'>,
  order: Params<'pane.new'>,
): Promise<PaneInfo[]> {
  const { number, text, name, leftOut } = await request('issue.prompt', issue);
  const prompt = [text, order.prompt].filter(Boolean).join('\n\n') || undefined;
  if (leftOut.length > 0) {
    const outcome = prompt ? '' : ' The agent gets no prompt.';
    complain(
      `${leftOutNote(leftOut)}${outcome} Read it with "gh issue view ${number} --comments"; --all-authors includes it.`,
    );
  }
  return request('issue.start', { number, pane: { ...order, name: order.name ?? name, prompt } });
}
