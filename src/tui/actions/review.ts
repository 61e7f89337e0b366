import type { App } from '../app.ts';
import type { Action } from './action.ts';

export const reviewActions: Action[] = [];

export const reviewCompanions: ((app: App) => void)[] = [];
