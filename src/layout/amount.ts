import { clamp, type Rect, type Size } from './rect.ts';

/** A length that a user gives: so many cells, or with `percent`, a part of the room that there is. */
export interface Amount {
  value: number;
  percent: boolean;
}

/** A frame takes a cell on each side. */
const FRAME = 2;

/** Returns the length of a framed box. Cells are those inside the frame, which are what its program gets. */
export const framedLength = ({ value, percent }: Amount, room: number): number =>
  percent ? Math.round((room * value) / 100) : value + FRAME;

/** The size that a user asked for a popup. */
export type PopupSize = { [Axis in keyof Size]?: Amount | undefined };

const USUAL_POPUP: Amount = { value: 90, percent: true };
/** In a window smaller than this, a popup takes all the room unless it is told otherwise. */
const ROOMY: Size = { cols: 100, rows: 28 };

/** Where the terminal of a user's own popup goes in `body`, the window less its status line. */
export function sizedPopupRect(body: Rect, wanted: PopupSize): Rect {
  const length = (axis: keyof Size) => {
    const amount = wanted[axis] ?? (body[axis] < ROOMY[axis] ? { value: 100, percent: true } : USUAL_POPUP);
    return clamp(framedLength(amount, body[axis]) - FRAME, 2, body[axis] - FRAME);
  };
  const [cols, rows] = [length('cols'), length('rows')];
  return { x: body.x + Math.floor((body.cols - cols) / 2), y: body.y + Math.floor((body.rows - rows) / 2), cols, rows };
}
