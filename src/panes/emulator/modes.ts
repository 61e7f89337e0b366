import type { MouseMode } from '../../terminal/screen.ts';

/** How a pane's program has asked to get its input. */
export interface InputModes {
  applicationCursor: boolean;
  applicationKeypad: boolean;
  bracketedPaste: boolean;
  focusEvents: boolean;
  mouse: MouseMode;
  /** Mode 1006. */
  sgrMouse: boolean;
  /** Mode 1007. */
  alternateScroll: boolean;
  alternateScreen: boolean;
  kittyFlags: number;
  modifyOtherKeys: number;
}
