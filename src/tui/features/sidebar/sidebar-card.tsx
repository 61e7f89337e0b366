import { Box } from 'ink';
import type { Badge, ProjectView } from '../../../protocol/view.ts';
import type { StateLook } from '../../core/chrome/states.ts';
import { Label } from '../../widgets/label.tsx';
import { type Line, SPACER, type Span } from '../../widgets/line.tsx';
import type { Tone } from '../../widgets/theme.ts';

/** How much of each card there is room for. */
export type Density = 'spacious' | 'full' | 'brief' | 'line';

export interface CardProps {
  name: string;
  nameTone: Tone;
  state: StateLook;
  branch: string | null;
  added: number;
  removed: number;
  question: string | null;
  /** The badges, grouped into rows. */
  badges: Badge[][];
  marker: { text: string; tone: Tone } | null;
  selected: boolean;
  density: Density;
}

export function cardHeight({ branch, question, badges, density }: CardProps): number {
  if (density === 'line') return 1;
  const always = 2 + (question ? 1 : 0);
  return density === 'brief' ? always : always + (branch ? 1 : 0) + badges.length;
}

/** The badge that must show even in a card too small for badges. */
export const hiddenAlarm = ({ badges, density }: CardProps): Badge | undefined =>
  density === 'brief' || density === 'line'
    ? badges.flat().find(({ tone }) => tone === 'bad' || tone === 'warning')
    : undefined;

const short = (count: number) => (count < 10_000 ? `${count}` : `${Math.round(count / 1000)}k`);

export function headingOf(card: CardProps): Line {
  const { name, nameTone, state, added, removed, marker, selected, density } = card;
  const alarm = hiddenAlarm(card);
  const counted = density !== 'line' && added + removed > 0;
  return [
    { text: ` ${state.mark} `, tone: state.tone, bold: true },
    { text: name, tone: nameTone, bold: true, inverse: selected, yields: 'truncate-end' },
    marker && { text: ` ${marker.text}`, tone: marker.tone, bold: true },
    SPACER,
    density === 'line' && { text: ` ${alarm?.text.slice(0, 12) ?? state.word}`, tone: (alarm ?? state).tone },
    counted && { text: ` +${short(added)}`, tone: 'good' },
    counted && { text: ` -${short(removed)}`, tone: 'bad' },
    { text: ' ' },
  ];
}

/** The rows of a card below its heading and its state. */
export function Details({
  branch,
  question,
  badges,
  brief,
}: Pick<CardProps, 'branch' | 'question' | 'badges'> & { brief: boolean }) {
  return (
    <Box flexDirection="column" paddingLeft={3} paddingRight={1}>
      {question && <Label text={question} tone="warning" yields="truncate-end" />}
      {!brief && branch && <Label text={branch} tone="muted" yields="truncate-start" />}
      {!brief &&
        badges.map((together, row) => (
          <Box key={row} columnGap={2}>
            {together.map(({ text, tone }, index) => (
              <Label key={index} text={text} tone={tone} yields="truncate-end" />
            ))}
          </Box>
        ))}
    </Box>
  );
}

export const projectLine = ({ name, waiting, done }: ProjectView, look: Partial<Span>): Line => [
  { text: ' ' },
  { text: name, yields: 'truncate-end', ...look },
  SPACER,
  waiting > 0 && { text: ` ◆ ${waiting}${done > 0 ? '' : ' waiting'}`, tone: 'warning' },
  done > 0 && { text: ` ✓ ${done}${waiting > 0 ? '' : ' done'}`, tone: 'good' },
  { text: ' ' },
];
