// Puts a dialog into words: its question, subject and options, and all of it for comparing two panes.
import { continuesPrevious } from '../../terminal/packed-row.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import type { DialogMatch } from './dialog.ts';
import { LISTED } from './keyed.ts';
import { ASCII_SIDES, collapse, dedent, isEdge, type Line, unboxed, withoutScrollBar } from './line.ts';
import { asksConsent, type Method, type Option } from './options.ts';
import { OMISSION, type Subject, subjectOf } from './subject.ts';
import { CHOICE_KEYS, CONSENT_WORD, INTERRUPT_HINT } from './wording.ts';

export interface Dialog {
  kind: string;
  /** All that tells it from another pane's dialog. */
  text: string;
  /** Whether `text` is known to hold the whole dialog, from its first line. */
  comparable: boolean;
  /** The question and its subject, in one line. */
  question: string;
  /** The question alone. */
  asks: string;
  subject: string | null;
  /** The lines above its options. */
  body: string[];
  options: Option[];
  method: Method;
  /** Whether only a colour tells which option is selected. */
  selectedByColour: boolean;
  /** Whether some of it is not on screen. */
  cutOff: boolean;
  /** Whether that may include some of what it asks about. */
  blind: boolean;
  /** The width that it was drawn for. */
  width: number;
}

const MAX_QUESTION_LENGTH = 200;
/** Only this many words of a standard option are compared, since the rest names the pane's own folder. */
const OPTION_WORDS = 4;
/** A dialog that nothing sets apart is taken to reach this many paragraphs above its question. */
const PARAGRAPHS_ABOVE = 2;
/** A line that ends this close to the right edge may have been clipped there. */
const MARGIN = 6;
/** Three dots after this much text stand for more of it. After less, they are the text's own. */
const SHORTENED = /…$|^.{40,}[^/.]\.\.\.$/;
const FRAME_TOP = /^ ?[╭┌╔]([─═]| .* [─═])|^[─━▔]{8,}$/;
const ONLY_FRAME = /^[\s─-▟]*$/;
const BARRED = /^ *┃/;
const EARLIER_INPUT = /^(?: {0,2}[>❯›]|\S+[$#%]|[#%]) \S/;
const MORE_ABOVE = /^\s*↑ \d+ more/;
const MORE_OPTIONS = /^\s*([↑↓▲▼]( \d.*)?|\+\d+ more\b.*)$|\boption \d+\/\d+/;
const SPINNING = /^\s*[⠁-⣿]/;

const asks = (text: string) => /[\p{L}\p{N}].*(\?( |$)|？)/u.test(text);

/** Where a dialog starts. `top` is -1 if that has scrolled away, and `bounded` says that it is marked in some way. */
interface Start {
  top: number;
  bounded: boolean;
}

/** Finds the dialog's first row. It errs upwards, so as not to miss the command. */
function startOf(lines: readonly Line[], anchor: number, start: RegExp | undefined): Start {
  const texts = lines.slice(0, anchor + 1).map(({ text }) => text);
  if (BARRED.test(texts[anchor] ?? '')) {
    const above = texts.findLastIndex((text) => !BARRED.test(text));
    return { top: above < 0 && unboxed(texts[0] ?? '') ? -1 : above + 1, bounded: true };
  }
  if (/^ ?[│║].*[│║]/.test(texts[anchor] ?? '')) {
    const above = texts.findLastIndex((text) => !/^ ?[│├║╟╠]/.test(text));
    // A frame with nothing above its options is a button's own.
    if (above === anchor - 1 && /^ ?[╭┌].*[╮┐] +[╭┌]/.test(texts[above] ?? '')) return startOf(lines, above, start);
    return { top: FRAME_TOP.test(texts[above] ?? '') ? above : -1, bounded: true };
  }
  const edge = texts
    .slice(0, anchor)
    .findLastIndex((text) => (FRAME_TOP.test(text) && !text.startsWith(' ')) || EARLIER_INPUT.test(text));
  const named = start ? texts.findIndex((text, y) => y > edge && start.test(text)) : -1;
  if (named >= 0) return { top: named, bounded: true };
  const panel = lines[anchor - 1]?.background(0);
  const outside = panel ? lines.slice(0, anchor).findLastIndex((line) => line.background(0) !== panel) : -1;
  if (outside > edge && anchor - outside > 2) return { top: outside + 1, bounded: true };
  const mayHaveScrolled = lines.slice(-2).some(({ text }) => text);
  return { top: edge < 0 && mayHaveScrolled ? -1 : edge + 1, bounded: FRAME_TOP.test(texts[edge] ?? '') };
}

/** Each line's words. A barred dialog ends where its background does: a side panel may follow. */
function wordsOf(lines: readonly Line[]): string[] {
  const texts: string[] = [];
  // Outside such a box, the bars may be a pipeline's.
  const inAsciiBox = lines.some(({ text }) => /^\s*\+-{8,}\+$/.test(text));
  for (const line of lines) {
    const bar = BARRED.exec(line.text)?.[0].length;
    const outside = line.background(0);
    const end =
      bar && line.background(bar) !== outside
        ? line.cells.findIndex((_, x) => x > bar + 4 && line.background(x) === outside)
        : -1;
    const text = line.columns(0, end < 0 ? undefined : end).replace(/^[\s│┃║]*[│┃║]|[│┃║][\s│┃║]*$/g, '');
    if (continuesPrevious(line.row)) texts.push(`${texts.pop() ?? ''}${text}`);
    else texts.push(inAsciiBox ? text.replace(ASCII_SIDES, '$2') : text);
  }
  return texts.map((text) => text.trimEnd());
}

/** The first row of an unmarked dialog: a little above its question. It is -1 if the rows do not reach that far. */
function nearQuestion(rows: readonly string[]): number {
  const question = rows.findLastIndex(asks);
  let y = question < 0 ? rows.length : question;
  for (let paragraphs = 0; paragraphs < PARAGRAPHS_ABOVE; paragraphs++) {
    while (y > 0 && !rows[y - 1]) y--;
    while (y > 0 && rows[y - 1]) y--;
    if (y === 0) return -1;
  }
  return y;
}

/** The selection is part of the text, since Enter does something else where another option is selected. */
function optionText({ label, selected }: Option): string {
  // The selected label may also name the command.
  if (selected) return `(*) ${label}`;
  return `( ) ${CONSENT_WORD.test(label) ? label.split(' ', OPTION_WORDS).join(' ') : label}`;
}

function questionOf(body: readonly string[], subject: Subject | undefined, isFirst: boolean): string | undefined {
  const isOwn = (text: string) => subject?.kind !== 'command' || !subject.rows.includes(text) || text.includes('`');
  const rows = body.map((text) => (isEdge(text) || CHOICE_KEYS.test(text) || !isOwn(text) ? '' : collapse(text)));
  // Above a dialog whose start is unknown, there may be earlier questions.
  const unlabelled = rows.findLastIndex((text) => asks(text) && !/^\w+: /.test(text));
  const at = isFirst ? rows.findIndex(asks) : unlabelled >= 0 ? unlabelled : rows.findLastIndex(asks);
  let from = at;
  while (/^[^\p{Lu}]/u.test(rows[from]?.replace(/^\W+/, '') ?? '') && rows[from - 1]) from--;
  const sentence = rows
    .slice(from, at + 1)
    .join(' ')
    .replace(/(?<=.)\? \p{Lu}.*/u, '?');
  return (at < 0 ? rows.find((text) => /\w/.test(text)) : sentence)?.replace(/^[^\p{L}\p{N}[(]+|[\s─-▟]+$/gu, '');
}

function inOneLine(question: string, subject: Subject | undefined): string {
  const text = collapse(subject?.text ?? '');
  const short = subject?.kind !== 'command' ? (text.split('/').at(-1) ?? text) : text;
  return question.includes(short) ? question : `${question}${question.endsWith('?') ? '' : ':'} ${text}`;
}

/** A question without its list of answers, which may pass for a path, and without the advice that follows it. */
const withoutAnswers = (text: string) =>
  text
    .replace(LISTED, '')
    .replace(/[\s:]*$/, (end) => (/[?？]/.test(text) ? end : '?'))
    .replace(/(?<=\?) \p{Lu}[^?`]*$/u, '')
    .trimEnd();

const visibleLines = (text: string) => text.split('\n').map(visibleText).join('\n');

export function describeDialog(match: DialogMatch, start: RegExp | undefined): Dialog {
  const { kind, end, choices, atCursor, partial = false } = match;
  const { lines, width } = match.page;
  const anchor = choices?.first ?? lines.slice(0, end).findLastIndex(({ text }) => text && !isEdge(text));
  const { top, bounded } = startOf(lines, Math.max(0, anchor), start);
  // A question may share its row with its choices.
  const sharesRow = choices && choices.method !== 'column' && asks(lines[anchor]?.text ?? '');
  const drawn = wordsOf(lines.slice(Math.max(0, top), choices && !sharesRow ? anchor : anchor + 1));
  const all = drawn.map(withoutScrollBar).map((text) => (SPINNING.test(text) && !bounded ? '' : text));
  const near = bounded ? -1 : nearQuestion(all);
  const body = all.slice(Math.max(0, near)).filter((text) => bounded || !INTERRUPT_HINT.test(text));
  const below = choices ? wordsOf(lines.slice(anchor, end)) : [];
  const options = choices?.options ?? match.answers ?? [];

  const unpaired = body.filter((text) => /^\s*[╭╰╌]/.test(text)).length === 1 && top < 0;
  const headless = top < 0 && (near < 0 || unpaired);
  const prose = match.answers?.length ? [...body.slice(0, -1), withoutAnswers(body.at(-1) ?? '')] : body;
  const subject = subjectOf(prose, bounded, !headless, width);
  const scrolls = bounded && drawn.some((text) => text !== withoutScrollBar(text));
  const omits = scrolls || body.some((text) => OMISSION.test(text)) || below.some((text) => MORE_ABOVE.test(text));
  const lastRow = subject?.rows.at(-1) ?? '';
  const clipped =
    subject?.kind === 'command' && !atCursor && lastRow.length > width - MARGIN && lastRow.length <= width;
  const shortened = clipped || (subject?.rows ?? body).some((text) => SHORTENED.test(text));
  const found = atCursor
    ? collapse(body.at(-1) ?? '')
    : questionOf(
        body,
        subject,
        body.some((text) => start?.test(text)),
      );
  const lacksCommand = !subject && /\b(following|this|the) (shell )?command\b/i.test(found ?? '');
  const saysNothing = asksConsent(options) && !body.some((text) => /[\p{L}\p{N}]/u.test(text));
  const incomplete = headless || omits || partial || lacksCommand || saysNothing;
  // The name of a file is enough to go by, while its diff may be too long for any screen.
  const namesFile = subject?.kind === 'edit' && (!headless || subject.rows.some(asks));
  const blind = shortened || (incomplete && !(namesFile && options.length > 0));
  const question = (headless && !body.some(asks) ? 'Zoom to read the question' : found) || kind;
  return {
    kind,
    text: collapse([...all.filter((text) => !ONLY_FRAME.test(text)), ...options.map(optionText)].join(' ')),
    comparable: top >= 0 && !incomplete && !shortened && !body.some((text) => /(…|\.\.\.)$/.test(text)),
    question: visibleText(atCursor ? question : inOneLine(question, subject)).slice(0, MAX_QUESTION_LENGTH),
    asks: visibleText(question),
    subject: subject ? visibleLines(subject.text) : null,
    body: dedent(body.filter((text, y) => !isEdge(text) && (text || body[y - 1]))).map(visibleText),
    options: options.map((option) => ({ ...option, label: visibleText(option.label) })),
    method: match.method ?? choices?.method ?? 'column',
    selectedByColour: choices?.pointer === undefined,
    cutOff: blind || incomplete || below.some((text) => MORE_OPTIONS.test(text)) || (options[0]?.number ?? 1) > 1,
    blind,
    width,
  };
}
