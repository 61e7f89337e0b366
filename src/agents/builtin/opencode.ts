import type { Agent } from '../agent.ts';

export const opencode: Agent = {
  name: 'opencode',
  title: 'opencode',
  command: ['opencode'],
  newline: '\n',
  enterDelayMs: 0,
  processNames: ['opencode'],
  placeholder: /^Ask anything(…|\.\.\.)/,
  rules: [
    { state: 'working', region: 'footer', pattern: /^ *[■⬝]/m },
    { state: 'waiting', region: 'bottom', pattern: /^ *┃ +△ (Permission required|Always allow|Reject permission)/m },
  ],
};
