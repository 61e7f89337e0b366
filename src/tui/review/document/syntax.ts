import type { Line, Token } from './line.ts';

/** What one frame may spend on colours. The lines left over are drawn plain, and coloured in the next. */
const FRAME_BUDGET_MS = 4;
const AFTER_FIRST_SCREEN_MS = 20;

let grammars: typeof import('./grammars.ts') | undefined;
let loading: Promise<void> | undefined;

/** Syntax colours for the lines of one frame. */
export class Syntax {
  private spentMs = 0;
  private owed = false;

  constructor(private readonly redraw: () => void) {}

  tokens(line: Line, path: string): Token[] {
    if (line.tokens || !line.block) return line.tokens ?? [];
    if (grammars && this.spentMs < FRAME_BUDGET_MS) {
      const began = performance.now();
      grammars.colourBlock(line.block, path);
      this.spentMs += performance.now() - began;
    } else if (!this.owed) {
      this.owed = true;
      loading ??= new Promise((resolve) => setTimeout(resolve, AFTER_FIRST_SCREEN_MS)).then(async () => {
        grammars = await import('./grammars.ts');
      });
      void loading.then(this.redraw);
    }
    return line.tokens ?? [];
  }
}
