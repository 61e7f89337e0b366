import { z } from 'zod';
import { request } from './request.ts';

export interface HistoryMatch {
  /** The pane's name and id. */
  pane: string;
  id: string;
  /** From 1, as in `capture --history --join`. */
  line: number;
  /** The line, or the part of a very long one that is around its first match. */
  text: string;
}

export const searchRequests = {
  /** The newest `limit` matching lines of each pane, oldest first, and how many older ones are left out. */
  'history.search': request({
    query: z.string().min(1, 'Give the text to look for').max(1000),
    limit: z.int().min(1),
  }).returns<{ matches: HistoryMatch[]; more: number }>(),
};
