// What the inbox says of the chosen row.
import type { OpenDialog } from '../../../protocol/dialog.ts';
import type { TextLine } from '../../widgets/scrolling-text.ts';
import type { Need } from './needs.ts';

const BLANK: TextLine = { text: '' };

const squash = (text: string) => text.replace(/\s/g, '');

/** The question, its subject, whatever else the dialog says, and its options. */
function dialogLines({ question, subject, text, options, blind }: OpenDialog): TextLine[] {
  const said = [question, subject ?? ''].map(squash);
  const isRepeated = (line: string) => said.some((one) => one.includes(squash(line).replace(/^\$/, '')));
  // A label such as "Destination:" goes with the subject below it.
  const labelsRepeated = (line: string, below = '') =>
    /^\s*\w+:$/.test(line) && below.trim() !== '' && isRepeated(below);
  const rest = text
    .filter((line, y) => !isRepeated(line) && !labelsRepeated(line, text[y + 1]))
    .map((line): TextLine => ({ text: line, margin: '  ', prose: true }));
  const about = (subject?.split('\n') ?? []).map(
    (line): TextLine => ({ text: line, margin: '  ', tone: 'warning', bold: true }),
  );
  const choices = options.map(({ number, label }): TextLine => ({ text: `${number}. ${label}`, prose: true }));
  const warning = 'Not all of this can be read, so it cannot be approved from here. Enter goes to the pane.';
  const sections: TextLine[][] = [
    [{ text: question, bold: true, prose: true }, ...about],
    rest,
    blind ? [{ text: warning, tone: 'bad', prose: true }] : [],
    choices,
  ];
  return sections
    .filter((lines) => lines.length > 0)
    .flatMap((lines, index) => (index > 0 ? [BLANK, ...lines] : lines));
}

/** `ending` is the end of what the pane last said, once the host has told it. */
export function detailOf({ pane, news }: Need, ending: string[] | undefined): TextLine[] {
  if (!pane) return [{ text: `Pull request ${news?.text}`, tone: 'bad', bold: true, prose: true }];
  if (pane.dialog) return dialogLines(pane.dialog);
  const said = (ending ?? []).map((text): TextLine => ({ text, prose: true }));
  if (!pane.question) return said;
  return [...said, ...(said.length > 0 ? [BLANK] : []), { text: pane.question, tone: 'warning', prose: true }];
}
