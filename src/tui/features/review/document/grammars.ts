// Loaded after the first screen is drawn: the grammars take longer to load than a diff does.
import { common, createLowlight } from 'lowlight';
import type { Line, Token } from './line.ts';

const lowlight = createLowlight(common);
lowlight.registerAlias({
  xml: ['vue', 'svelte', 'htm'],
  bash: ['dockerfile', 'bashrc', 'zshrc', 'env'],
  ruby: ['gemfile', 'rakefile'],
  ini: ['cfg', 'conf', 'editorconfig'],
  python: ['pyi'],
});

/** Some grammars take quadratic time on a very long line. */
const LONGEST_LINE = 500;

type Node = ReturnType<typeof lowlight.highlight>['children'][number];

/** Gives each line of a block its tokens. */
export function colourBlock(block: Line[], language: string): void {
  const texts = block.map(({ text }) => (text.length > LONGEST_LINE ? '' : text));
  const rows: Token[][] = [[]];
  let offset = 0;
  const visit = (node: Node, kind: string) => {
    if (node.type === 'element') {
      const own = String(node.properties.className).replace('hljs-', '');
      for (const child of node.children) visit(child, own);
    } else if (node.type === 'text') {
      for (const [index, { length }] of node.value.split('\n').entries()) {
        if (index > 0) rows.push([]);
        const start = index > 0 ? 0 : offset;
        offset = start + length;
        if (kind) rows.at(-1)?.push({ start, end: offset, kind });
      }
    }
  };
  if (lowlight.registered(language)) {
    // A hunk often begins inside a block comment.
    const opening = language !== 'md' && /^ +\*( |\/|$)/.test(texts[0] ?? '') ? '/*' : '';
    for (const node of lowlight.highlight(language, [opening, ...texts].join('\n')).children) visit(node, '');
  }
  for (const [index, line] of block.entries()) if (line.block === block) line.tokens = rows[index + 1] ?? [];
}
