// The check for the result of each request. A request without an entry fails the type check.
import { z } from 'zod';
import { ALERT_STATES } from '../alerts.ts';
import type { Openable, TrustItem } from '../project-setup.ts';
import type { Method, Result } from '../requests/index.ts';
import type { NewPaneChoices } from '../requests/panes.ts';
import type { HistoryMatch } from '../requests/search.ts';
import * as git from './git.ts';
import * as about from './panes.ts';
import { pane, panes, tab } from './panes.ts';
import { count, flag, list, name, names, number, object, text, texts, wording, wordings } from './parts.ts';
import { checkRows, MAX_HISTORY_ROWS } from './rows.ts';

/** The bridge greets the host, and nothing of another machine's config may steer this one. */
export const NEVER_ASKED = ['hello', 'host.restart', 'client.settings'] as const satisfies Method[];

type Answering = {
  [M in Method]: [Result<M>] extends [never] ? never : undefined extends Result<M> ? never : M;
}[Method];
type Checked = Exclude<Answering, (typeof NEVER_ASKED)[number]>;

const bytes = z.custom<Buffer>(Buffer.isBuffer);
const exitCode = z.int().min(0).max(255);
const toldPane = z.object({ pane: name });

/** Requests that return nothing are not listed. */
export const RESULTS: { [M in Checked]: z.ZodType<Result<M>> } = {
  'host.clock': number,
  'host.freeMemory': number.nullable(),
  'attention.leave': flag,
  'host.profile': z.object({ name, reason: wording }),
  'buffer.get': text,

  'layout.split': pane,
  'layout.move': z.object({ moved: flag, pane: pane.nullable() }),
  'layout.zoom': tab,
  'layout.size': pane.nullable(),
  'layout.swap': tab,
  'layout.preset': tab,
  'layout.break': tab,
  'layout.join': tab,
  'tab.list': list(tab),
  'tab.get': tab,
  'tab.select': tab,
  'tab.rename': tab,
  'tab.move': tab,
  'tab.close': tab,

  'command.expand': list(text, 1000),
  'command.run': z.object({ exitCode: z.int(), lines: wordings }),
  'command.passes': flag,
  'command.targets': list(name, 10_000),
  'popup.open': exitCode.nullable(),
  'editor.text': text,
  'editor.rejoin': text,

  'pane.new': panes,
  'pane.choices': object<NewPaneChoices>({
    agents: list(z.object({ name, title: name }), 1000),
    isRepository: flag,
    branches: names,
    base: name.nullable(),
    sandbox: flag,
  }),
  'pane.reopen': panes,
  'pane.list': panes,
  'pane.focus': pane,
  'pane.keys': z.object({ pressed: names, heldOut: names }),
  'pane.type': z.object({ typed: names, heldOut: names, queued: names, problems: wordings }),
  'pane.capture': z.object({ lines: texts }),
  'pane.rows': bytes.refine((rows) => checkRows(rows, MAX_HISTORY_ROWS)),
  'pane.close': z.object({ ...about.paneFields, ended: list(about.endedProcess).optional() }),
  'pane.rename': pane,
  'pane.task': pane,
  'pane.restart': z.object({ ...about.paneFields, conversation: z.enum(['resumed', 'unknown', 'none']) }),
  'pane.sleep': pane,
  'pane.wait': pane,
  'pane.explain': about.explanation,
  'pane.ending': list(text, 200),
  'pane.upload': name.regex(/^\/\P{Cc}*$/u),
  'record.read': text.nullable(),
  'process.list': list(about.paneProcesses),
  'process.kill': about.endedProcess,
  'history.search': z.object({
    matches: list(object<HistoryMatch>({ pane: name, id: name, line: count, text }), 2_000_000),
    more: count,
  }),

  'prompt.send': about.receipts,
  'prompt.list': about.queuedPrompts,
  'prompt.cancel': about.queuedPrompts,
  'prompt.retry': about.receipts,
  'dialog.read': about.dialog.nullable(),
  'dialog.answer': z.object({ ...about.dialogFields, chosen: text }),
  'attention.visit': flag,
  'attention.states': z.object({ pane: name, states: list(z.enum(ALERT_STATES), 100) }),
  'account.add': about.account,
  'account.list': list(about.account),
  'account.remove': about.account,

  'trust.list': list(
    object<TrustItem>({ id: name, kind: z.enum(['command', 'filter', 'hook']), name, command: text, trusted: flag }),
  ),
  'setup.answer': pane,
  'check.run': z.object({ ...about.checkFields, ...about.tailFields }),
  'check.output': z.object(about.tailFields).nullable(),
  'check.get': z.object(about.checkFields).nullable(),
  'check.send': toldPane,
  'timeline.read': z.object({ entries: list(git.entry), last: count, file: name.optional() }),

  'review.diff': git.diff,
  'review.glance': git.diff.nullable(),
  'review.text': bytes,
  'review.patches': list(git.patch, 64),
  'review.blob': git.fileContent,
  'review.search': names,
  'review.marks': list(git.viewedMark),
  'review.resolve': count,
  'review.commits': list(git.branchCommit),
  'review.undo': name,
  'review.attempts': list(git.attempt),
  'comment.list': list(git.comment),
  'comment.add': git.comment,
  'comment.send': z.object({ pane: name, count }),
  'file.read': z.object({ stamp: name.optional(), content: git.fileContent.optional() }),
  'file.bytes': bytes,
  'file.list': z.object({ files: list(name, 2_000_000), truncated: flag }),
  'file.recognise': list(name.nullable(), 2000),

  'checkpoint.take': git.checkpoint,
  'checkpoint.list': list(git.checkpoint),
  'checkpoint.preview': git.rewindPreview,
  'checkpoint.rewind': git.rewound,
  'conflicts.list': git.forecast,
  'conflicts.hunks': list(git.conflictedFile),
  'conflicts.delegate': toldPane,
  'merge.preview': git.mergePreview,
  'merge.land': git.merged,
  'merge.update': git.updated,
  'merge.stopped': git.stopped,
  'merge.finish': git.finished,
  'merge.commit': git.committed,
  'merge.push': git.pushed,
  'remote.fetch': list(git.fetched),
  'commit.preview': z.object({ tree: name, files: count, leftOut: wording.nullable(), message: text }),
  'push.preview': git.pushPreview,
  'worktree.list': list(git.worktree),
  'worktree.unmerged': wordings,
  'worktree.remove': git.removed,
  'worktree.attempts': names,
  'worktree.keep': list(git.removed),
  'worktree.removed': list(git.removedInfo),
  'worktree.restore': git.worktree,
  'worktree.openable': list(
    object<Openable>({ branch: name.nullable(), path: name.nullable(), remote: name.optional() }),
  ),
  'worktree.open': panes,
  'worktree.forget': z.object({ name, path: name }),

  'pr.status': list(git.pullRequest),
  'pr.propose': git.proposal,
  'pr.create': z.object({ pr: git.pullRequest, created: flag, warnings: wordings }),
  'pr.threads': list(git.comment),
  'pr.feedback': git.feedback,
  'pr.mergePreview': git.pullRequestMergePreview,
  'pr.merge': git.pullRequest,
  'pr.list': git.issues,
  'pr.open': panes,
  'issue.list': git.issues,
  'issue.prompt': git.issuePrompt,
  'issue.start': panes,
};
