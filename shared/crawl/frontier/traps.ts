/** Paths that grow by themselves, as when a relative link is served under every folder. */
import type { Refusal } from '../../schema/refusals.ts';
import { splitUrl } from '../../web/tracking.ts';
import { siteOf } from '../../web/urls.ts';

const MOST_REPEATS = 3;
const MOST_SEGMENTS = 64;

/** A real path may say `test` four times, but most of its segments differ. */
export function growingPath(url: string): Refusal | undefined {
  const segments = segmentsOf(url);
  if (segments.length > MOST_SEGMENTS) return trap(`${siteOf(url)}/${segments[0]}/**`);
  const isMonotonous = segments.length > MOST_REPEATS && 2 * new Set(segments).size <= segments.length;
  return isMonotonous ? repeatingPath(url, MOST_REPEATS) : undefined;
}

export function repeatingPath(url: string, mostRepeats: number): Refusal | undefined {
  const repeated = [...Map.groupBy(segmentsOf(url), (segment) => segment)]
    .filter(([segment, all]) => all.length > mostRepeats && /\D/.test(segment))
    .map(([segment]) => segment);
  return repeated.length > 0 ? trap(`${siteOf(url)}/**/(${repeated.join('/')}/)+`) : undefined;
}

function segmentsOf(url: string): string[] {
  return splitUrl(url).path.split('/').slice(3);
}

function trap(pattern: string): Refusal {
  return { outcome: 'trap', detail: pattern };
}
