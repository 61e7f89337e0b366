import type { App } from '../app.ts';
import type { Action } from './action.ts';

export const restoreActions: Action[] = [];

export const restoreCompanions: ((app: App) => void)[] = [];
