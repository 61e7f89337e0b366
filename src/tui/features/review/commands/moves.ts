// The review commands that move through a diff, and fold or expand it.
import { pick } from '../../../widgets/picker.ts';
import type { Row } from '../document/rows.ts';
import type { Reader } from '../reader.ts';
import type { ReviewScreen } from '../review-screen.ts';

/** How many unchanged lines one Enter shows at each end of a gap. */
const MORE_LINES = 15;

export function stepFile({ viewport }: Reader, direction: 1 | -1): void {
  const { section, row } = viewport.cursor;
  viewport.goToFile(direction < 0 && row > 0 ? section : section + direction);
}

export async function goToEnd(reader: Reader): Promise<void> {
  const { viewport } = reader;
  const last = viewport.sections.at(-1);
  if (last && !last.folded) await reader.load(last);
  const end = viewport.step({ section: viewport.sections.length - 1, row: 0 }, Number.MAX_SAFE_INTEGER);
  viewport.jump(end, viewport.height);
}

export const isChange = (row: Row | undefined): boolean => row?.kind === 'code' && row.line.kind !== 'context';

/** Stops at the first changed line of each hunk, and at a file that has no hunks. */
export async function stepHunk(screen: ReviewScreen, direction: 1 | -1): Promise<void> {
  const place = await screen.seek({
    direction,
    mayHold: ({ folded }) => !folded,
    wanted(row, { hunks }, index, rows) {
      if (row.kind === 'header') return !hunks?.length;
      if (row.kind !== 'code' || !isChange(row)) return false;
      for (let at = index - 1; at >= 0; at--) {
        const above = rows[at];
        if (above?.kind === 'code' && (isChange(above) || above.hunk !== row.hunk)) return above.hunk !== row.hunk;
      }
      return true;
    },
  });
  if (place) screen.viewport.reveal(place);
  else screen.app.say(`No more hunks ${direction > 0 ? 'below' : 'above'}.`);
}

export function pickFile({ app, viewport }: Reader): void {
  const items = viewport.sections.map(({ path, file, viewed }) => ({
    label: path,
    aside: `${viewed === 'yes' ? '✓ ' : ''}+${file?.added} -${file?.removed}`,
    choose: () => viewport.goToFile(viewport.sections.findIndex((section) => section.path === path)),
  }));
  pick(app, { title: 'Go to a changed file', items });
}

/** Marks the file and goes on to the next that is not viewed, so that Space alone gets through a review. */
export async function toggleViewed(screen: ReviewScreen): Promise<void> {
  const { viewport, source, app } = screen;
  const { section, sections, cursor } = viewport;
  if (!section) return;
  const viewed = section.viewed !== 'yes';
  const saved = source.mark(section, viewed);
  const unviewed = (after: number) => sections.findIndex((one, index) => index > after && one.viewed !== 'yes');
  const next = viewed ? [unviewed(cursor.section), unviewed(-1)].find((index) => index >= 0) : cursor.section;
  viewport.goToFile(next ?? cursor.section);
  if (next === undefined) app.say('Every file is viewed.', 'good');
  saved.then(() => (source.query.scope === 'unseen' ? screen.refresh() : undefined), app.fail);
}

export function toggleFold({ viewport }: Reader): void {
  const { section, cursor } = viewport;
  if (!section) return;
  const screenRow = Math.max(0, viewport.screenRow() - cursor.row);
  section.fold(!section.folded);
  viewport.jump({ ...cursor, row: 0 }, screenRow);
}

export async function expandGap({ viewport, source }: ReviewScreen): Promise<void> {
  const { section, row, cursor } = viewport;
  if (!section || row?.kind !== 'gap') return;
  const { first, last } = row;
  const endsFile = last === undefined || viewport.rowAt({ ...cursor, row: cursor.row + 1 })?.kind === 'blank';
  const ranges = [
    ...(first > 1 ? [{ first, last: first + MORE_LINES - 1 }] : []),
    ...(endsFile ? [] : [{ first: Math.max(first, last - MORE_LINES + 1), last }]),
  ];
  const screenRow = viewport.screenRow();
  await source.reveal(section, ...ranges);
  // On what is left of the gap, so that Enter can be pressed again.
  const left = viewport
    .rowsOf(cursor.section)
    .findIndex((one) => one.kind === 'gap' && one.first >= first && one.first <= (last ?? one.first));
  if (left >= 0) viewport.jump({ ...cursor, row: left }, Math.min(screenRow + left - cursor.row, viewport.height - 4));
}

export async function toggleWholeFile(screen: ReviewScreen): Promise<void> {
  const { section } = screen.viewport;
  if (!section) return;
  section.fold(false);
  if (!section.revealed.some(({ last }) => last === Number.MAX_SAFE_INTEGER)) {
    return screen.source.reveal(section, { first: 1, last: Number.MAX_SAFE_INTEGER });
  }
  section.revealed = [];
  section.changed();
}
