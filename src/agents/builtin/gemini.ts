import type { Agent } from '../agent.ts';

export const gemini: Agent = {
  name: 'gemini',
  title: 'Gemini CLI',
  command: ['gemini'],
  newline: '\n',
  // It takes an Enter within 60 ms of a paste as part of the paste.
  enterDelayMs: 150,
  processNames: ['gemini'],
  placeholder: /^Type your message or @/,
  rules: [
    { state: 'working', region: 'title', pattern: /^[✦⏲] / },
    { state: 'working', region: 'status', pattern: /^ [⠁-⣿] .*\(esc to/m },
    { state: 'waiting', region: 'title', pattern: /^✋/ },
  ],
};
