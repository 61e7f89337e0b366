const ESC = 0x1b;
const K = 0x6b;
const SCREEN_TITLE = Buffer.from('\x1bk');

/**
 * Shells that believe they run in screen or tmux set the title with `ESC k`, which xterm.js would print. The function
 * that this returns rewrites it as OSC 2, in one program's output.
 */
export function respellingTitles(): (data: Buffer) => Buffer {
  let afterEscape = false;
  return (data) => {
    const isSplit = afterEscape && data[0] === K;
    if (data.length > 0) afterEscape = data[data.length - 1] === ESC;
    if (!isSplit && !data.includes(SCREEN_TITLE)) return data;
    const text = data.toString('latin1').replaceAll('\x1bk', '\x1b]2;');
    return Buffer.from(isSplit ? `]2;${text.slice(1)}` : text, 'latin1');
  };
}
