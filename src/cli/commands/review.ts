import { pipeline } from 'node:stream/promises';
import { complain } from '../../client/complain.ts';
import { type Comment, type DiffFile, duration, placeOf, SCOPES, type Scope } from '../../protocol/diff.ts';
import { codeOf, Refusal } from '../../store/refusal.ts';
import { type CliCommand, commaList, option } from '../command.ts';
import { table } from '../output.ts';
import { spellOut } from '../terminal-safe.ts';

interface DiffOptions {
  scope?: Scope;
  base?: string;
  against?: string;
  stat?: true;
  raw?: true;
  ignoreWhitespace?: true;
  json?: true;
}

const PATCH_COLOURS: [RegExp, number][] = [
  [/^diff --git /, 1],
  [/^@@/, 36],
  [/^\+/, 32],
  [/^-/, 31],
];

function coloured(patch: Buffer): string {
  return patch.toString().replace(/^[-+@d].*/gm, (line) => {
    const code = PATCH_COLOURS.find(([pattern]) => pattern.test(line))?.[1];
    return code ? `\x1b[${code}m${line}\x1b[m` : line;
  });
}

const statRow = ({ status, path, oldPath, added, removed, binary, skipped }: DiffFile) => [
  status,
  oldPath === null ? path : `${oldPath} -> ${path}`,
  skipped ?? (binary ? 'binary' : `+${added} -${removed}`),
];

const diff: CliCommand<DiffOptions> = {
  usage: 'diff <pane>',
  summary: "Print a worktree's changes: committed, uncommitted and untracked",
  options: [
    option('--scope <scope>', 'what to show (default: branch, all since the merge base)').choices(SCOPES),
    option('--base <ref>', 'compare with this base instead of its own'),
    option('--against <pane>', 'compare with the files of another worktree').conflicts(['scope', 'base']),
    option('--stat', 'only the files and their counts'),
    option('-w, --ignore-whitespace', 'leave out changes of white space'),
    option('--raw', 'the exact patch for git apply, with binary files and control characters'),
  ],
  examples: ['canopy diff fix', 'canopy diff fix --scope turn --stat', 'canopy diff fix-claude --against fix-codex'],
  async run({ args: [worktree = ''], options, host, misuse }) {
    const { scope, base, against, ignoreWhitespace, raw = false } = options;
    if (base !== undefined && (scope === 'turn' || scope === 'uncommitted')) {
      misuse(`--base has no meaning in the ${scope} scope. Leave one of them out.`);
    }
    const client = await host();
    const { whenEmpty, ...json } = await client.request('review.diff', {
      worktree,
      scope,
      base,
      against,
      ignoreWhitespace,
    });
    const { from, to, files } = json;
    if (options.json) return { json };
    if (files.length === 0) return { json, lines: process.stdout.isTTY ? [whenEmpty] : [] };
    if (options.stat) return { json, lines: await table(files.map(statRow)) };
    for (const { path, skipped } of files) if (skipped) complain(`${path}: ${skipped}`);
    const patch = await client.request('review.text', { worktree, from, to, ignoreWhitespace, binary: raw });
    const { isTTY } = process.stdout;
    if (raw && !isTTY) return { json, raw: patch };
    const safe = spellOut(patch);
    if (!isTTY && !safe.equals(patch)) complain('Control characters are spelt out. --raw prints the exact patch.');
    return { json, raw: isTTY && process.stdout.hasColors() ? coloured(safe) : safe };
  },
};

const show: CliCommand<{ json?: true }> = {
  usage: 'show <pane> <path>',
  summary: "Print a file of a pane's worktree as it is on disk",
  examples: ['canopy show fix src/cart.ts', 'canopy show fix logo.png > /tmp/logo.png'],
  async run({ args: [worktree = '', path = ''], options, host }) {
    const client = await host();
    const pieceAt = (offset: number) => client.request('file.bytes', { worktree, path, offset });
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
    const { content } = await client.request('file.read', { worktree, path });
    const json = { path, ...content };
    if (content?.kind === 'text') return { json, raw: spellOut(Buffer.from(content.text)) };
    if (options.json) return { json };
    throw new Refusal(`${path}: ${content?.note}. Redirect the output to get its bytes.`);
  },
};

const comment: CliCommand = {
  usage: 'comment <pane> <path:line> <text>',
  summary: 'Add a review comment on a line or a range of lines',
  examples: ['canopy comment fix src/cart.ts:42 "Round after summing"', 'canopy comment fix README.md:3-9 "Cut this"'],
  async run({ args: [worktree = '', place = '', text = ''], host, misuse }) {
    const [, path = '', first, last = first] = /^(.+):(\d{1,9})(?:-(\d{1,9}))?$/s.exec(place) ?? [];
    const [line, endLine] = [Number(first), Number(last)];
    if (!(line >= 1 && endLine >= line)) misuse('give the place as PATH:LINE or PATH:FIRST-LAST, counting from 1.');
    if (text.trim() === '') misuse('the comment is empty.');
    const added = await (await host()).request('comment.add', { worktree, path, line, endLine, text });
    return { json: [added], lines: [`Added comment ${added.id} on ${placeOf(added)}.`] };
  },
};

const commentRow = (one: Comment) => [
  String(one.id),
  placeOf(one),
  [one.sent ? 'sent' : 'unsent', ...(one.state === 'unchanged' ? [] : [`lines ${one.state}`])].join(', '),
  one.text.replaceAll('\n', ' '),
];

const comments: CliCommand<{ send?: true; delete?: string[] }> = {
  usage: 'comments <pane>',
  summary: "List a worktree's review comments, at the lines where they are now",
  options: [
    option('--send', 'queue the unsent ones for its agent, as one prompt'),
    option('--delete <ids>', 'delete these first, with commas').argParser(commaList),
  ],
  examples: ['canopy comments fix', 'canopy comments fix --send'],
  async run({ args: [worktree = ''], options, host, misuse }) {
    if (options.delete?.some((id) => !/^\d{1,9}$/.test(id))) misuse('--delete takes the numbers in the ID column.');
    const client = await host();
    if (options.delete) await client.request('comment.delete', { worktree, ids: options.delete.map(Number) });
    const sent = options.send && (await client.request('comment.send', { worktree }));
    const json = await client.request('comment.list', { worktree });
    if (sent) return { json, lines: [`Queued ${sent.count} for ${sent.pane}.`] };
    if (json.length === 0) return { json, lines: ['No comments. "canopy comment" adds one.'] };
    return { json, lines: await table([['ID', 'PLACE', 'STATE', 'COMMENT'], ...json.map(commentRow)]) };
  },
};

const compare: CliCommand = {
  usage: 'compare [panes]',
  summary: 'Tabulate worktrees side by side: state, files, lines and time spent',
  examples: ['canopy compare', 'canopy compare fix-claude,fix-codex'],
  async run({ args: [panes = 'all'], host }) {
    const worktrees = panes === 'all' ? [] : panes.split(',').filter(Boolean);
    const json = await (await host()).request('review.attempts', { worktrees });
    if (json.length === 0) return { json, lines: ['No worktrees. "canopy new --agent A,B" starts one for each.'] };
    const rows = json.map(({ name, agent, state, files, added, removed, seconds, badges }) => [
      name,
      agent ?? '-',
      state,
      String(files),
      `+${added} -${removed}`,
      duration(seconds),
      badges.map(({ text }) => text).join(', '),
    ]);
    return { json, lines: await table([['NAME', 'AGENT', 'STATE', 'FILES', 'LINES', 'TIME', 'NOTES'], ...rows]) };
  },
};

export const reviewCommands: CliCommand[] = [diff, show, comment, comments, compare];
