import type { App } from '../app.ts';
import type { Action } from './action.ts';

export const setupActions: Action[] = [];

export const setupCompanions: ((app: App) => void)[] = [];
