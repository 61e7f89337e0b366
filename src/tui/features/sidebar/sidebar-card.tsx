import { Box, Spacer } from 'ink';
import type { Badge, ProjectView } from '../../../protocol/view.ts';
import type { StateLook } from '../../core/chrome/states.ts';
import { Label } from '../../widgets/label.tsx';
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
  /** In rows. */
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

function Heading(props: CardProps) {
  const { name, nameTone, state, added, removed, marker, selected, density } = props;
  const alarm = hiddenAlarm(props);
  return (
    <Box>
      <Label text={`${state.mark} `} tone={state.tone} bold />
      <Label text={name} tone={nameTone} bold inverse={selected} yields="truncate-end" />
      {marker && <Label text={` ${marker.text}`} tone={marker.tone} bold />}
      <Spacer />
      {density === 'line' && <Label text={` ${alarm?.text.slice(0, 12) ?? state.word}`} tone={(alarm ?? state).tone} />}
      {density !== 'line' && added + removed > 0 && (
        <>
          <Label text={` +${short(added)}`} tone="good" />
          <Label text={` -${short(removed)}`} tone="bad" />
        </>
      )}
    </Box>
  );
}

function Details({ branch, question, badges, density }: CardProps) {
  return (
    <Box flexDirection="column" paddingLeft={2} paddingTop={1}>
      {question && <Label text={question} tone="warning" yields="truncate-end" />}
      {density !== 'brief' && branch && <Label text={branch} tone="muted" yields="truncate-start" />}
      {density !== 'brief' &&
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

/** It leaves the first column and the second row empty: the focus and the time change too often to be laid out. */
export function Card(props: CardProps) {
  return (
    <Box flexDirection="column" paddingX={1}>
      <Heading {...props} />
      {props.density !== 'line' && <Details {...props} />}
    </Box>
  );
}

export function ProjectLine({
  project,
  selected,
  current,
}: {
  project: ProjectView;
  selected: boolean;
  current: boolean;
}) {
  const { name, waiting, done } = project;
  return (
    <Box paddingX={1}>
      <Label text={name} tone={current ? 'accent' : 'plain'} bold={current} inverse={selected} yields="truncate-end" />
      <Spacer />
      {waiting > 0 && <Label text={` ◆ ${waiting}${done > 0 ? '' : ' waiting'}`} tone="warning" />}
      {done > 0 && <Label text={` ✓ ${done}${waiting > 0 ? '' : ' done'}`} tone="good" />}
    </Box>
  );
}
