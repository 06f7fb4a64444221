import type { Story } from '../../breakdown/story.ts';
import { contextChart } from '../../render/drawings.ts';
import type { ContextChart, Section } from '../../render/page.ts';

export function storyChart(story: Story, title: string): Section {
  const { tokens, simulatedTokens, compactions, misses, simulatedCompactions } = story;
  const marks: ContextChart['marks'] = [
    ...compactions.map(({ request }) => ({ at: request - 1, kind: 'compaction' }) as const),
    ...misses
      .filter(({ cause }) => cause !== 'compaction')
      .map(({ request }) => ({ at: request - 1, kind: 'miss' }) as const),
    ...simulatedCompactions.map((request) => ({ at: request - 1, kind: 'simulated compaction' }) as const),
  ];
  const simulated = simulatedTokens ? [{ name: 'simulated', tokens: simulatedTokens }] : [];
  return contextChart(title, [{ name: 'actual', tokens }, ...simulated], marks);
}
