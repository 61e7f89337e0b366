const HIDDEN = /[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g;

/** Spells out control and bidirectional characters, so that untrusted text cannot drive a terminal. */
export function visibleText(text: string): string {
  return text.replace(HIDDEN, (character) => {
    const code = character.charCodeAt(0);
    if (code < 0x80) return `^${String.fromCharCode(code ^ 0x40)}`;
    return `<U+${code.toString(16).toUpperCase().padStart(4, '0')}>`;
  });
}

/** As `visibleText`, for text that keeps its line breaks. */
export const visibleLines = (text: string): string => text.split('\n').map(visibleText).join('\n');

/** Spells out only what a terminal would obey. Tabs, line feeds and the marks of right-to-left text stay. */
export const visibleControls = (text: string): string => text.replace(/[^\P{Cc}\t\n]/gu, visibleText);
