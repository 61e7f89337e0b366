import { Box, Text } from 'ink';
import { visibleText } from '../../terminal/visible-text.ts';
import { noteLabel } from '../core/compositor/ink-panels.ts';
import { inkColour, type Tone } from './theme.ts';

export interface LabelProps {
  text: string;
  tone?: Tone | undefined;
  bold?: boolean | undefined;
  inverse?: boolean | undefined;
  /** A fixed width, to which the text is padded or cut. */
  cols?: number | undefined;
  align?: 'right' | undefined;
  /** How it gives way when there is too little room. By default it does not. */
  yields?: 'truncate-end' | 'truncate-start' | 'wrap' | undefined;
}

/** All text in the interface goes through this, so that no name or message can drive the terminal. */
export function Label({ text, tone = 'plain', bold, inverse, cols, align, yields }: LabelProps) {
  return (
    <Box
      ref={noteLabel}
      flexShrink={yields && cols === undefined ? 1 : 0}
      width={cols}
      justifyContent={align && 'flex-end'}
    >
      <Text
        color={inkColour(tone)}
        dimColor={tone === 'muted'}
        bold={bold}
        inverse={inverse}
        wrap={yields ?? 'truncate-end'}
      >
        {yields === 'wrap' ? text.split('\n').map(visibleText).join('\n') : visibleText(text)}
      </Text>
    </Box>
  );
}
