import type { KeySection } from '../help/key-sheet.ts';
import { REVIEW_KEYS, sectionsOf } from './commands/keys.ts';

export const reviewKeySections: KeySection[] = sectionsOf(
  REVIEW_KEYS,
  (group) => `In review, with no prefix: ${group}`,
);
