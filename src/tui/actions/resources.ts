import type { App } from '../app.ts';
import type { Action } from './action.ts';

export const resourceActions: Action[] = [];

export const resourceCompanions: ((app: App) => void)[] = [];
