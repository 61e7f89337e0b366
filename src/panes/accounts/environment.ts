import { BELONGINGS } from '../../agents/belongings.ts';

const XDG_FOLDERS = ['CONFIG', 'DATA', 'STATE', 'CACHE'].map((kind) => `XDG_${kind}_HOME`);

/** Variables that would lead an agent back to the real home, or sign it in as somebody else. */
export const LEADING_BACK = [
  ...new Set([
    ...XDG_FOLDERS,
    'ZDOTDIR',
    ...[...BELONGINGS.values()].flatMap(({ keys, keysWhen = {}, stateVariables }) => [
      ...keys,
      ...Object.keys(keysWhen),
      ...stateVariables,
    ]),
  ]),
];
