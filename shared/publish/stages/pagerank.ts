/**
 * PageRank as the linear system x = 1 + d·Pᵀx, in which a dangling node passes nothing on. Scaled to sum to 1, its
 * solution is PageRank with the dangling nodes' rank spread over all nodes, and no step needs a global sum.
 *
 * Ranks are whole numbers below 2^53. Their sums are exact, so the result does not depend on how a graph is cut.
 */

const DAMPING = 0.85;
const UNIT = 2 ** 26;

/** The error is at most 2 × 0.85^80, or 5 in a million, over a whole graph. */
export const ITERATIONS = 80;

/** For each of a stretch of consecutive nodes, the number of its targets and then the targets. */
export type Adjacency = Int32Array;

/** One iteration for a stretch of nodes: adds what they pass on to `sent`, which covers the whole graph. */
export function spread(adjacency: Adjacency, received: Float64Array, sent: Float64Array): void {
  for (let node = 0, at = 0; at < adjacency.length; node++) {
    const degree = adjacency[at++] as number;
    const share = Math.round((DAMPING * rankOf(received[node] as number)) / degree);
    for (const end = at + degree; at < end; at++) (sent[adjacency[at] as number] as number) += share;
  }
}

/** Not yet scaled. */
export function rankOf(received: number): number {
  return UNIT + received;
}

/** What each node of a whole graph has received after the last iteration. */
export function iterate(adjacency: Adjacency, nodes: number): Float64Array {
  let [received, sent] = [new Float64Array(nodes), new Float64Array(nodes)];
  for (let iteration = 0; iteration < ITERATIONS; iteration++) {
    spread(adjacency, received, sent.fill(0));
    [received, sent] = [sent, received];
  }
  return received;
}

export function totalRank(received: Float64Array): number {
  return received.reduce((sum, value) => sum + rankOf(value), 0);
}
