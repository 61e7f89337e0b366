import { pipeline } from 'node:stream/promises';
import { complain } from '../../client/complain.ts';
import type { Comment, DiffFile } from '../../protocol/diff.ts';
import type { CheckResult, OutputTail } from '../../protocol/project-setup.ts';
import type { TimelineEntry } from '../../protocol/timeline.ts';
import { codeOf, messageOf, UserError } from '../../store/errors.ts';
import { checkVerdict, entryText, entryTime, linesText, placeOf } from '../../text/reports.ts';
import { elapsed } from '../../text/words.ts';
import type { Context, Handlers } from '../handler.ts';
import { colourPatch, fail, print, printLines, spellOut, styled, styledState, type Text, table } from '../output.ts';

const CHECK_POLL_MS = 250;

const lineCounts = (added: number, removed: number): Text => [
  styled(`+${added}`, 'green'),
  ' ',
  styled(`-${removed}`, 'red'),
];

const statRow = ({ status, path, oldPath, added, removed, binary, skipped, conflicted }: DiffFile) => [
  conflicted ? 'conflicted' : status,
  oldPath === null ? path : `${oldPath} -> ${path}`,
  skipped ?? (binary ? 'binary' : lineCounts(added, removed)),
];

const commentRow = (one: Comment) => [
  String(one.id),
  placeOf(one),
  [one.sent ? 'sent' : 'unsent', ...(one.state === 'unchanged' ? [] : [`lines ${one.state}`])].join(', '),
  one.text.replaceAll('\n', ' '),
];

function timelineLines({ entries, file }: { entries: TimelineEntry[]; file?: string | undefined }): Promise<Text[]> {
  const rows = entries.map((entry) => {
    const { date, time } = entryTime(entry);
    return [
      styled(`${date} ${time}`, 'dim'),
      entry.pane ?? entry.worktree ?? '-',
      entry.kind,
      `${entryText(entry, file)}  ${linesText(entry)}`.trimEnd(),
    ];
  });
  return table([], rows);
}

const outputLines = (output: string) => (output ? output.replaceAll('\t', '    ').split('\n') : []);

/** Runs the check and, unless `quiet`, prints each line of its output once that line is whole. */
async function runCheck(request: Context['request'], target: string, quiet: boolean): Promise<CheckResult> {
  let printed = 0;
  const show = (tail: OutputTail, whole: boolean) => {
    const lines = outputLines(tail.output).slice(0, whole ? undefined : -1);
    const missed = tail.firstLine - printed;
    const gap = missed > 0 ? [`[${missed} lines came too fast to be shown]`] : [];
    printLines([...gap, ...lines.slice(Math.max(0, -missed))]);
    printed = Math.max(printed, tail.firstLine + lines.length);
  };
  const catchUp = (tail: OutputTail | null) => tail && show(tail, false);
  // Whatever makes a poll fail also makes the check fail, and that error says why.
  const poll = () => request('check.output', { target }).then(catchUp, () => {});
  const timer = quiet ? undefined : setInterval(poll, CHECK_POLL_MS);
  const { firstLine, ...result } = await request('check.run', { target }).finally(() => clearInterval(timer));
  if (!quiet) show({ output: result.output, firstLine }, true);
  return result;
}

export const handlers: Handlers<'Review'> = {
  async diff({ target: worktree, options, request, misuse }) {
    const { scope, base, against, ignoreWhitespace, raw = false } = options;
    const { isTTY } = process.stdout;
    if (base !== undefined && (scope === 'turn' || scope === 'uncommitted'))
      misuse(`--base has no meaning in the ${scope} scope. Leave one of them out.`);
    const { whenEmpty, ...json } = await request('review.diff', { worktree, scope, base, against, ignoreWhitespace });
    const { from, to, files } = json;
    if (options.json) return { json };
    if (files.length === 0) return { json, lines: isTTY ? [whenEmpty] : [] };
    if (options.stat) return { json, lines: await table([], files.map(statRow)) };
    for (const { path, skipped } of files) if (skipped) complain(`${path}: ${skipped}`);
    const patch = await request('review.text', { worktree, from, to, ignoreWhitespace, binary: raw });
    if (raw && !isTTY) return { json, raw: patch };
    const safe = spellOut(patch);
    if (!isTTY && !safe.equals(patch)) complain('Control characters are spelt out. --raw prints the exact patch.');
    return { json, raw: colourPatch(safe) };
  },

  async show({ target: worktree, args: [path], options, request }) {
    const pieceAt = (offset: number) => request('file.bytes', { worktree, path, offset });
    // Asking for the first piece also refuses a file that cannot be read.
    const first = await pieceAt(0);
    async function* pieces() {
      for (let piece = first, offset = 0; piece.length > 0; piece = await pieceAt(offset)) {
        offset += piece.length;
        yield piece;
      }
    }
    if (!options.json && !process.stdout.isTTY) {
      return pipeline(pieces, process.stdout).then(
        () => undefined,
        (error) => (codeOf(error) === 'EPIPE' ? undefined : Promise.reject(error)),
      );
    }
    const { content } = await request('file.read', { worktree, path });
    const json = { path, ...content };
    if (content?.kind === 'text') return { json, raw: spellOut(Buffer.from(content.text)) };
    if (options.json) return { json };
    throw new UserError(`${path}: ${content?.note}. Redirect the output to get its bytes.`);
  },

  async comment({ target: worktree, args: [place, text], request, misuse }) {
    const [, path = '', first, last = first] = /^(.+):(\d{1,9})(?:-(\d{1,9}))?$/s.exec(place) ?? [];
    const [line, endLine] = [Number(first), Number(last)];
    if (!(line >= 1 && endLine >= line)) misuse('give the place as PATH:LINE or PATH:FIRST-LAST, counting from 1.');
    if (text.trim() === '') misuse('the comment is empty.');
    const added = await request('comment.add', { worktree, path, line, endLine, text });
    return { json: [added], lines: [`Added comment ${added.id} on ${placeOf(added)}.`] };
  },

  async comments({ target: worktree, options, request }) {
    if (options.delete) await request('comment.delete', { worktree, ids: options.delete });
    const sent = options.send && (await request('comment.send', { worktree }));
    const json = await request('comment.list', { worktree });
    if (sent) return { json, lines: [`Queued ${sent.count} for ${sent.pane}.`] };
    if (json.length === 0) return { json, lines: ['No comments. "canopy comment" adds one.'] };
    return { json, lines: await table(['ID', 'PLACE', 'STATE', 'COMMENT'], json.map(commentRow)) };
  },

  async compare({ args: [panes = 'all'], request }) {
    const worktrees = panes === 'all' ? [] : panes.split(',').filter(Boolean);
    const json = await request('review.attempts', { worktrees });
    if (json.length === 0) return { json, lines: ['No worktrees. "canopy new --agent A,B" starts one for each.'] };
    const rows = json.map(({ name, agent, state, files, added, removed, seconds, badges }) => [
      name,
      agent ?? '-',
      styledState(state),
      String(files),
      lineCounts(added, removed),
      elapsed(seconds),
      badges.map(({ text }) => text).join(', '),
    ]);
    return { json, lines: await table(['NAME', 'AGENT', 'STATE', 'FILES', 'LINES', 'TIME', 'NOTES'], rows) };
  },

  async check({ target, options: { send, last, json = false }, request }) {
    const result = await (last ? request('check.get', { target }) : runCheck(request, target, json));
    if (!result) throw new UserError(`${target} has not been checked yet. Run "canopy check ${target}".`);
    const verdict = `The check of ${result.worktree} ${checkVerdict(result)}.`;
    const good = result.status === 'passed' && !(last && result.stale);
    if (!good) fail(verdict);
    if (send && result.status === 'failed') {
      const told = ({ pane }: { pane: string }) => `Queued the failure for ${pane}.`;
      complain(await request('check.send', { target }).then(told, messageOf));
    }
    const output = last ? outputLines(result.output) : [];
    return { json: result, lines: good ? [...output, styled(verdict, 'green')] : output };
  },

  async log({ args: [target], options: { file, since, limit, follow, json }, request }) {
    const query = { target, file, since };
    let page = await request('timeline.read', { ...query, limit });
    if (!follow) {
      const lines = await timelineLines(page);
      return { json: page.entries, lines: lines.length > 0 ? lines : ['The timeline has no such entries.'] };
    }
    for (;;) {
      if (json) for (const entry of page.entries) print({ json: entry }, true);
      else printLines(await timelineLines(page));
      page = await request('timeline.read', { ...query, after: page.last, wait: true });
    }
  },
};
