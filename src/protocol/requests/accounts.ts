import { z } from 'zod';
import { request } from './request.ts';

export interface AccountInfo {
  name: string;
  home: string;
  /** The names of the panes that use it. */
  panes: string[];
}

export const accountName = z.string().min(1).max(200);

export const accountRequests = {
  'account.add': request({ name: accountName }).returns<AccountInfo>(),
  'account.list': request({}).returns<AccountInfo[]>(),
  /** With `dryRun` it only refuses what it would refuse, so that nobody is asked in vain. */
  'account.remove': request({ name: accountName, dryRun: z.boolean() }).returns<AccountInfo>(),
};
