// Puts a dialog into words: all of it for comparing two panes, and one line for the sidebar.
import { continuesPrevious } from '../../terminal/packed-row.ts';
import { visibleText } from '../../terminal/visible-text.ts';
import type { DialogMatch } from './dialog.ts';
import { collapse, dedent, isEdge, type Line, unboxed } from './line.ts';
import { type Method, menuOptions, type Option } from './options.ts';
import { BUTTONS, CHOICE_KEYS, CONSENT_WORD, NUMBERED, SELECTOR } from './wording.ts';

export interface Dialog {
  kind: string;
  text: string;
  cutOff: boolean;
  /** The question and its subject, in one line. */
  question: string;
  /** The question alone. */
  asks: string;
  subject: string | null;
  /** The lines above its options. */
  body: string[];
  /** Whether what is asked about may not all be on screen. */
  blind: boolean;
  options: Option[];
  method: Method;
}

const MAX_QUESTION_LENGTH = 200;
/** Only this many words of a standard option are compared, since the rest names the pane's own folder. */
const OPTION_WORDS = 4;
const FRAME_TOP = /^ ?[╭┌]─|^[─━▔]{8,}$/;
const ONLY_FRAME = /^[\s─-▟]*$/;
const BARRED = /^ *┃/;
const EARLIER_INPUT = /^(?:[>❯›]|\S*[$#%]) \S/;
const HIDDEN_LINES = /\d+ (more |hidden|lines?\b)|\btruncated\b|(…|\.\.\.|[▲▼])$/i;
const FILE = /(?:^|\s)((?:[\w.~@-]*\/)+[\w@-]*[a-z.][\w.@-]*|[\w-]+\.[a-z]\w{0,4})(?=\s|$)/i;

/** Finds the dialog's first row, or -1 if it has scrolled away. It errs upwards, so as not to miss the command. */
function topOf(lines: readonly Line[], anchor: number, start: RegExp | undefined): number {
  const texts = lines.slice(0, anchor + 1).map(({ text }) => text);
  if (BARRED.test(texts[anchor] ?? '')) {
    const above = texts.findLastIndex((text) => !BARRED.test(text));
    return above < 0 && unboxed(texts[0] ?? '') ? -1 : above + 1;
  }
  if (/^ ?│/.test(texts[anchor] ?? '')) {
    const above = texts.findLastIndex((text) => !/^ ?[│├]/.test(text));
    return FRAME_TOP.test(texts[above] ?? '') ? above : -1;
  }
  const isInput = (text: string) => EARLIER_INPUT.test(text) && !text.startsWith('$ ');
  const edge = texts
    .slice(0, anchor)
    .findLastIndex((text) => (FRAME_TOP.test(text) && !text.startsWith(' ')) || isInput(text));
  const named = start ? texts.findIndex((text, y) => y > edge && start.test(text)) : -1;
  if (named >= 0) return named;
  const mayHaveScrolled = lines.slice(-2).some(({ text }) => text);
  return edge < 0 && mayHaveScrolled ? -1 : edge + 1;
}

/** Each line's words. A barred dialog ends where its background does: a side panel may follow. */
function wordsOf(lines: readonly Line[]): string[] {
  const texts: string[] = [];
  for (const line of lines) {
    const bar = BARRED.exec(line.text)?.[0].length;
    const outside = line.background(0);
    const end =
      bar && line.background(bar) !== outside
        ? line.cells.findIndex((_, x) => x > bar + 4 && line.background(x) === outside)
        : -1;
    const text = line.columns(0, end < 0 ? undefined : end).replace(/^[\s│┃║]*[│┃║]|[│┃║][\s│┃║]*$/g, '');
    texts.push(continuesPrevious(line.row) ? `${texts.pop() ?? ''}${text}` : text);
  }
  return texts;
}

function optionsOf(rows: readonly string[]): string[] {
  const hints = rows.findIndex((text) => CHOICE_KEYS.test(text) || /\besc to cancel/i.test(text));
  const listed = rows.slice(0, hints > 0 ? hints : undefined).filter((text) => text.trim() && !isEdge(text));
  const options: string[] = [];
  for (const text of listed) {
    const wrapped = options.length > 0 && NUMBERED.test(listed[0] ?? '') && !NUMBERED.test(text);
    options.push(wrapped ? `${options.pop()} ${text}` : text);
  }
  return options.map((option) => {
    const label = collapse(option.replace(NUMBERED, '').replace(SELECTOR, ''));
    // The selection is part of the text, since Enter does something else where another option is selected. The selected
    // label may also name the command.
    if (SELECTOR.test(option)) return `(*) ${label}`;
    return `( ) ${CONSENT_WORD.test(label) ? label.split(' ', OPTION_WORDS).join(' ') : label}`;
  });
}

/** The buttons or options of a barred dialog that only their background marks as selected. */
function highlighted(lines: readonly Line[]): string[] {
  return lines.flatMap((line) => {
    const bar = BARRED.exec(line.text)?.[0].length;
    const text = unboxed(line.text).trim();
    if (!bar || !(NUMBERED.test(text) || CONSENT_WORD.test(text))) return [];
    const from = line.cells.findIndex((_, x) => x > bar && line.background(x) !== line.background(bar));
    const to = line.cells.findIndex((_, x) => x > from && line.background(x) !== line.background(from));
    const label = from < 0 || from > bar + text.length + 2 ? '' : line.columns(from, to).trim();
    return label ? [`(*) ${label}`] : [];
  });
}

/** The command or file: after a `$`, in or above an inner frame, or else the first path. */
function subjectOf(body: readonly string[]): string | undefined {
  const paragraph = (from: number) => {
    const end = body.findIndex((text, y) => y > from && (!text.trim() || isEdge(text)));
    return collapse(body.slice(from, end < 0 ? undefined : end).join(' '));
  };
  const command = body.findIndex((text) => /^\s*\$ \S/.test(text));
  if (command >= 0) return paragraph(command).slice(2);
  const inner = body.findIndex((text, y) => y > 0 && /^\s*(╭|╌)/.test(text));
  const framed = body[inner + 1] ?? '';
  if (inner >= 0 && /^\s*[^\d\s]/.test(framed) && !isEdge(framed) && !HIDDEN_LINES.test(framed))
    return paragraph(inner + 1);
  // In a low pane the frame is left empty, and only the heading above it names the command.
  const headed = inner >= 0 && isEdge(framed) ? /^\s*\? \S+ {2}(\S.*)/.exec(body[inner - 1] ?? '')?.[1] : undefined;
  return headed?.trim() ?? body.map((text) => FILE.exec(text)?.[1]).find((path) => path && !/^\/\w+$/.test(path));
}

function questionOf(body: readonly string[], headless: boolean, start: RegExp | undefined): string {
  const rows = body.map((text) => (isEdge(text) || CHOICE_KEYS.test(text) || BUTTONS.test(text) ? '' : collapse(text)));
  const asks = (text: string) => /\w.*\?( |$)/.test(text);
  // Above a dialog whose start is unknown, there may be earlier questions.
  const at = body.some((text) => start?.test(text)) ? rows.findIndex(asks) : rows.findLastIndex(asks);
  if (at < 0 && headless) return 'Zoom to read the question';
  let from = at;
  while (/^[^\p{Lu}]/u.test(rows[from] ?? '') && rows[from - 1]) from--;
  const sentence = rows
    .slice(from, at + 1)
    .join(' ')
    .replace(/\? \p{Lu}.*/u, '?');
  const question = (at < 0 ? (rows.find((text) => /\w/.test(text)) ?? '') : sentence).replace(/^[^\w[(]+/, '');
  const subject = subjectOf(body);
  if (!subject || question.includes(subject.split('/').at(-1) ?? subject)) return question;
  return `${question}${question.endsWith('?') ? '' : ':'} ${subject}`;
}

export function describeDialog(lines: readonly Line[], dialogMatch: DialogMatch, start: RegExp | undefined): Dialog {
  const { kind, end, menu } = dialogMatch;
  const anchor = menu ?? lines.slice(0, end).findLastIndex(({ text }) => text && !isEdge(text));
  const top = topOf(lines, Math.max(0, anchor), start);
  const body = wordsOf(lines.slice(Math.max(0, top), menu ?? anchor + 1));
  const options = menu === undefined ? [] : wordsOf(lines.slice(menu, end));
  const words = [
    ...body.filter((text) => !ONLY_FRAME.test(text)),
    ...optionsOf(options),
    ...highlighted(lines.slice(Math.max(0, top), end)),
  ];
  const hidden = [...body, ...options.filter((text) => /^\s*↑/.test(text))].some((text) =>
    HIDDEN_LINES.test(text.trim()),
  );
  const question = dialogMatch.atCursor ? collapse(body.at(-1) ?? '') : questionOf(body, top < 0, start);
  const cutOff = top < 0 || hidden || Boolean(dialogMatch.partial);
  const subject = subjectOf(body);
  return {
    asks: visibleText(question.replace(/\? .*/, '?')),
    subject: subject ? visibleText(subject) : null,
    body: dedent(body.filter((text) => !isEdge(text))).map(visibleText),
    blind: cutOff,
    options: menuOptions(options),
    method: 'column',
    kind,
    text: collapse(words.join(' ')),
    cutOff,
    question: visibleText(question || kind).slice(0, MAX_QUESTION_LENGTH),
  };
}
