import type { KeySection } from '../dialogs/key-sheet.tsx';

export const reviewKeySections: KeySection[] = [];
