import { costlyPatterns, MAX_MATCH_MS } from '../../../agents/bounded-pattern.ts';
import { paths } from '../../../store/paths.ts';
import type { Host } from '../../core/host.ts';

export function reportCostlyPatterns(host: Host): void {
  costlyPatterns.on('dropped', (source) =>
    host.warn(
      `${paths.config}: the pattern ${source} takes over ${MAX_MATCH_MS} ms, and is switched off. Simplify it.`,
    ),
  );
}
