import { Box, Text } from 'ink';
import { visibleText } from '../../terminal/visible-text.ts';
import { inkColour, isDimmed, type Tone } from './theme.ts';

export interface LabelProps {
  text: string;
  tone?: Tone | undefined;
  bold?: boolean | undefined;
  inverse?: boolean | undefined;
  /** How it gives way when there is too little room. By default it does not. */
  yields?: 'truncate-end' | 'truncate-start' | 'wrap' | undefined;
}

/** Text in an Ink component goes through this, so that no name or message can drive the terminal. */
export function Label({ text, tone = 'plain', bold, inverse, yields }: LabelProps) {
  const look = { color: inkColour(tone), dimColor: isDimmed(tone), bold, inverse };
  return (
    <Box flexShrink={yields ? 1 : 0}>
      <Text {...look} wrap={yields ?? 'truncate-end'}>
        {yields === 'wrap' ? text.split('\n').map(visibleText).join('\n') : visibleText(text)}
      </Text>
    </Box>
  );
}
