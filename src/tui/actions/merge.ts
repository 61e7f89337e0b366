import type { App } from '../app.ts';
import type { Action } from './action.ts';

export const mergeActions: Action[] = [];

export const mergeCompanions: ((app: App) => void)[] = [];
