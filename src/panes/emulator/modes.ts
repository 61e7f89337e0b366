import type { Terminal } from '@xterm/headless';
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

export interface KeyboardSnapshot {
  stacks: Record<'normal' | 'alternate', number[]>;
  modifyOtherKeys: number;
}

const MAX_STACK = 16;
const ALL_KITTY_FLAGS = 31;

/** The kitty keyboard protocol and modifyOtherKeys, which xterm.js does not track. */
export class KeyboardModes {
  modifyOtherKeys = 0;
  private screen: 'normal' | 'alternate' = 'normal';
  private stacks = { normal: [0], alternate: [0] };

  constructor(terminal: Terminal, reply: (data: string) => void, onRequest: () => void) {
    const on = (prefix: string, final: string, handle: (first: number, second: number) => void) =>
      terminal.parser.registerCsiHandler({ prefix, final }, ([first, second]) => {
        handle(Number(first) || 0, Number(second) || 0);
        return true;
      });
    on('?', 'u', () => reply(`\x1b[?${this.kittyFlags}u`));
    on('>', 'u', (flags) => {
      if (this.stack.push(flags & ALL_KITTY_FLAGS) > MAX_STACK) this.stack.shift();
      onRequest();
    });
    on('<', 'u', (count) => {
      this.stack.splice(-(count || 1));
      if (this.stack.length === 0) this.stack.push(0);
    });
    on('=', 'u', (flags, how) => {
      const next = how === 2 ? this.kittyFlags | flags : how === 3 ? this.kittyFlags & ~flags : flags;
      this.stack.splice(-1, 1, next & ALL_KITTY_FLAGS);
      onRequest();
    });
    on('>', 'm', (resource, level) => {
      if (resource === 4 || resource === 0) this.modifyOtherKeys = Math.min(level, 2);
      onRequest();
    });
    on('?', 'm', (resource) => resource === 4 && reply(`\x1b[>4;${this.modifyOtherKeys}m`));
    terminal.buffer.onBufferChange(({ type }) => {
      this.screen = type;
      this.stacks.alternate = [0];
    });
  }

  get kittyFlags(): number {
    return this.stack.at(-1) ?? 0;
  }

  snapshot(): KeyboardSnapshot {
    return structuredClone({ stacks: this.stacks, modifyOtherKeys: this.modifyOtherKeys });
  }

  restore({ stacks, modifyOtherKeys }: KeyboardSnapshot): void {
    this.stacks = stacks;
    this.modifyOtherKeys = modifyOtherKeys;
  }

  reset(): void {
    this.stacks = { normal: [0], alternate: [0] };
    this.modifyOtherKeys = 0;
  }

  private get stack(): number[] {
    return this.stacks[this.screen];
  }
}
