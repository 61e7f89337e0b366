import type { Agent } from '../agent.ts';

export const gemini: Agent = {
  name: 'gemini',
  title: 'Gemini CLI',
  command: ['gemini'],
  newline: '\n',
  // It takes an Enter within 60 ms of a paste as part of the paste.
  enterDelayMs: 150,
  pasteModeMeansReady: true,
  processNames: ['gemini'],
  placeholder: /^Type your message or @/,
  rules: [
    { state: 'working', region: 'title', pattern: /^[✦⏲] / },
    { state: 'working', region: 'status', pattern: /^ [⠁-⣿] .*\(esc to/m },
    // It joins all that it is sent while it initialises into one message.
    { state: 'working', region: 'status', pattern: /^ {2}Queued \(press ↑/m },
    { state: 'waiting', region: 'title', pattern: /^✋/ },
  ],
};
