import type { Agent } from '../agent.ts';

export const copilot: Agent = {
  name: 'copilot',
  title: 'GitHub Copilot CLI',
  command: ['copilot'],
  newline: '\x1b\r',
  enterDelayMs: 0,
  processNames: ['copilot'],
  rules: [
    { state: 'starting', region: 'footer', pattern: /^ *[●◉◎○] Loading/m },
    { state: 'working', region: 'footer', pattern: /^ *[●◉◎○] (?!Loading)\S/m },
  ],
};
