import { z } from 'zod';
import type { EndedProcess, PaneProcesses } from '../processes.ts';
import { request, target } from './request.ts';

export interface ProfileReport {
  name: string;
  reason: string;
}

export const resourceRequests = {
  'host.profile': request({}).returns<ProfileReport>(),
  'process.list': request({ pane: target.optional(), all: z.boolean().optional() }).returns<PaneProcesses[]>(),
  'process.kill': request({
    pid: z.int().positive(),
    started: z.string().max(100).optional(),
    force: z.boolean(),
  }).returns<EndedProcess>(),
};
