import { z } from 'zod';
import { environment, plainText, request } from './request.ts';

export interface HostGreeting {
  protocol: number;
  version: string;
  pid: number;
}

export const hostRequests = {
  /** The first request on every connection. Later releases may add to it, so it alone takes unknown fields. */
  hello: {
    params: z.object({ protocol: z.int(), cwd: plainText, env: environment }),
    result: undefined as HostGreeting | undefined,
  },
  /** Gives up one of this client's requests, unless it has begun to change something. */
  'request.cancel': request({ id: z.int() }).returns(),
  /** Without `force` it is refused if something cannot be saved. */
  'host.stop': request({ force: z.literal(true).optional() }).returns(),
};
