import type { App } from '../app.ts';
import type { Action } from './action.ts';

export const promptActions: Action[] = [];

export const promptCompanions: ((app: App) => void)[] = [];
