import type { Line, Token } from './line.ts';

/** What one frame may spend on colours. The lines left over are drawn plain, and coloured in the next. */
const FRAME_BUDGET_MS = 4;
const AFTER_THE_FRAME_MS = 20;

let grammars: typeof import('./grammars.ts') | undefined;
/** By file extension. A grammar is slow to load and to compile, so that happens after the frame that first wants it. */
const languages = new Map<string, 'preparing' | 'ready'>();

async function prepare(language: string, block: Line[]): Promise<void> {
  languages.set(language, 'preparing');
  await new Promise((resolve) => setTimeout(resolve, AFTER_THE_FRAME_MS));
  grammars = await import('./grammars.ts');
  grammars.colourBlock(block, language);
  languages.set(language, 'ready');
}

/** Syntax colours for the lines of one frame. */
export class Syntax {
  private spentMs = 0;

  constructor(private readonly redraw: () => void) {}

  tokens(line: Line, path: string): Token[] {
    if (line.tokens || !line.block) return line.tokens ?? [];
    const language = /[^./]*$/.exec(path)?.[0].toLowerCase() ?? '';
    // The grammars may be gone, if canopy was upgraded under this client. The text is then left plain.
    if (!languages.has(language)) prepare(language, line.block).then(this.redraw, () => {});
    if (languages.get(language) !== 'ready') return [];
    const began = performance.now();
    if (this.spentMs < FRAME_BUDGET_MS) grammars?.colourBlock(line.block, language);
    else this.redraw();
    this.spentMs += performance.now() - began;
    return line.tokens ?? [];
  }
}
