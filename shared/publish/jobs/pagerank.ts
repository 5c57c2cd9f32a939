/**
 * PageRank as the linear system x = 1 + d·Pᵀx, in which a dangling node passes nothing on. Scaled to sum to 1, its
 * solution is PageRank with the dangling nodes' rank spread over all nodes. No step needs a global sum, so one job can
 * take the graphs of many sites as one.
 *
 * Ranks are whole numbers below 2^53. Their sums are exact, so the result does not depend on the order of the edges.
 */
import { appendFileSync, closeSync, openSync, readFileSync, readSync, writeFileSync } from 'node:fs';
import { columnsOf, type Relation } from '../engine/relation.ts';
import { RANK_UNIT } from '../sql/ranks.ts';
import type { JobOutput } from './job-output.ts';

const DAMPING = 0.85;
/** The error is at most 2 × 0.85^80, or 5 in a million, over a whole graph. */
const ITERATIONS = 80;
const EDGES_PER_READ = 1 << 17;

const EXTENT = `SELECT min(least(source, target)) AS first, max(greatest(source, target)) AS last, count(*) AS edges FROM edges`;
type Extent = Record<'first' | 'last' | 'edges', number>;

export interface RankJob {
  /** Of `source` and `target`, with no edge twice. */
  edges: Relation;
  /** The relation to write, of `node` and what it has `received`. */
  into: string;
  mostSteps: number;
  /** The iterations that earlier jobs did, and the object with what each node received in the last. */
  progress?: { iterations: number; key: string };
}

/** It holds a few numbers for each node, and reads the edges from disk. Gives the job that must go on, if one must. */
export async function rankGraph(output: JobOutput, job: RankJob): Promise<RankJob | undefined> {
  const { database } = output;
  const { first, degrees, edges, path } = await writeEdges(output, job.edges);
  let received: Float64Array = new Float64Array(degrees.length);
  if (job.progress)
    new Uint8Array(received.buffer).set(readFileSync(await database.copyOf(job.progress.key)));
  const done = job.progress?.iterations ?? 0;
  const iterations = Math.min(ITERATIONS, done + Math.ceil(job.mostSteps / (edges + 1)));
  const block = new Int32Array(2 * Math.min(edges, EDGES_PER_READ));
  for (let iteration = done; iteration < iterations; iteration++)
    received = spread(path, block, degrees, received);

  if (iterations < ITERATIONS) {
    writeFileSync(path, received);
    return { ...job, progress: { iterations, key: database.keep(path).key } };
  }
  const ranks = output.rowFile(columnsOf({ node: 'bigint', received: 'bigint' }));
  for (const [node, value] of received.entries()) ranks.addLines(`${first + node}\t`, [`${value}`]);
  output.addRelation(job.into, ranks.close());
  return undefined;
}

/** Writes the edges as pairs of 32-bit numbers, with the nodes counted from the first. */
async function writeEdges(
  { database }: JobOutput,
  relation: Relation,
): Promise<{ first: number; degrees: Int32Array; edges: number; path: string }> {
  const inputs = { edges: relation };
  const [{ first, last, edges }] = (await database.rows({ select: EXTENT, inputs })) as [Extent];
  const degrees = new Int32Array(last - first + 1);
  const path = database.newPath();
  writeFileSync(path, '');
  const select = `SELECT (source - ${first})::INTEGER, (target - ${first})::INTEGER FROM edges`;
  await database.eachChunk({ select, inputs }, ([sources = [], targets = []]) => {
    const pairs = new Int32Array(2 * sources.length);
    for (const [at, source] of (sources as number[]).entries()) {
      pairs[2 * at] = source;
      pairs[2 * at + 1] = targets[at] as number;
      (degrees[source] as number)++;
    }
    appendFileSync(path, new Uint8Array(pairs.buffer));
  });
  return { first, degrees, edges, path };
}

/** One iteration. Gives what each node receives in it. */
function spread(path: string, block: Int32Array, degrees: Int32Array, received: Float64Array): Float64Array {
  const shares = new Float64Array(received.length);
  for (let node = 0; node < shares.length; node++)
    shares[node] = Math.round(
      (DAMPING * (RANK_UNIT + (received[node] as number))) / (degrees[node] as number),
    );
  const sent = new Float64Array(received.length);
  const file = openSync(path, 'r');
  try {
    for (let bytes = readSync(file, block); bytes > 0; bytes = readSync(file, block)) {
      for (let at = 0, end = bytes / block.BYTES_PER_ELEMENT; at < end; at += 2) {
        (sent[block[at + 1] as number] as number) += shares[block[at] as number] as number;
      }
    }
  } finally {
    closeSync(file);
  }
  return sent;
}
