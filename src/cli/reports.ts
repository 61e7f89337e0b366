// What several commands print alike.
import { RESTORABLE_DAYS, type Removed } from '../protocol/merging.ts';
import type { Receipt } from '../protocol/prompts.ts';
import { receiptLine } from '../text/reports.ts';
import { fail, type Report } from './output.ts';

export const removalLines = ({ name, keptBranch, setAside }: Removed): string[] => [
  `Removed ${name}. "canopy restore ${name}" brings it back for ${RESTORABLE_DAYS} days.`,
  ...(keptBranch ? [`Its branch ${keptBranch} stays.`] : []),
  ...(setAside ? [`Files that git does not hold are set aside for that long in ${setAside}`] : []),
];

export function receiptReport(receipts: Receipt[]): Report {
  const failed = receipts.filter(({ status }) => status === 'failed');
  for (const receipt of failed) fail(`${receiptLine(receipt)} "canopy queue" keeps the text until it is cancelled.`);
  return { json: receipts, lines: receipts.filter((receipt) => !failed.includes(receipt)).map(receiptLine) };
}
