import { z } from 'zod';

export const resourceSettings = {
  resources: z
    .strictObject({
      profile: z
        .enum(['auto', 'normal', 'crowded', 'battery', 'low-memory'])
        .default('auto')
        .describe('`auto`, or a profile to keep to: `normal`, `crowded`, `battery` or `low-memory`.'),
      low_memory_percent: z
        .number()
        .min(0)
        .max(100)
        .default(10)
        .describe('Memory is short when less than this share of it is available.'),
      sleep_idle_minutes: z
        .number()
        .min(0)
        .default(0)
        .describe('While memory is short, put to sleep agents that have been idle this long. 0 never does.'),
    })
    .prefault({}),
};
