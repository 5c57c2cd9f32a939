import { docIdOf, formatId } from '../../schema/keys.ts';
import type { Locator } from '../../storage/interfaces.ts';
import { groupOf, groupsOf, type Range } from '../shuffle/runs.ts';
import type { Shard } from '../shuffle/shard.ts';
import type { Stage } from '../shuffle/stage.ts';
import { type Adjacency, ITERATIONS, iterate, rankOf, spread, totalRank } from './pagerank.ts';

/** Stands where the other graphs have their site's ID. */
export const SITE_GRAPH = formatId(0);

const RANK_BYTES = Float64Array.BYTES_PER_ELEMENT;

/** A stretch of the nodes of a graph that is too large for one task. Nodes count from 0. */
interface Piece {
  graph: string;
  first: number;
  nodes: number;
  adjacency: string;
  /** The object with what it sent to each node in the last iteration, and the sum of that. */
  sent?: { key: string; total: number };
}

interface PieceInput {
  piece: Piece;
  graphNodes: number;
  /** Each piece's contribution to this one's nodes. */
  received: Locator[];
  graphRank: number;
}

/** Ranks every graph that lies in one range, which is all but those with tens of millions of links. */
const rankWholeGraphs: Stage<Range, Piece[]> = {
  reads: 'graphs',
  async run(shard, range): Promise<Piece[]> {
    const cutGraphs = [range.low, range.high].filter((bound) => !/^\d*\t?$/.test(bound)).map(groupOf);
    const pieces: Piece[] = [];
    for (const [graph, rows] of groupsOf(await shard.read(range))) {
      const { adjacency, first, nodes } = readAdjacency(rows);
      if (cutGraphs.includes(graph)) {
        const key = `${shard.prefix}graph-${graph}`;
        await shard.work.put(key, bytesOf(adjacency));
        pieces.push({ graph, first, nodes, adjacency: key });
      } else {
        const received = iterate(adjacency, nodes);
        emitRanks(shard, { graph, first }, received, totalRank(received));
      }
    }
    return pieces;
  },
};

/** One iteration over the large graphs. A task holds a number for each node, and IDs allow ten million nodes. */
const spreadPieces: Stage<PieceInput, Piece[], Piece[]> = {
  plan: ({ previous }) => planPieces(previous.flat()),
  async run(shard, input): Promise<Piece[]> {
    const { piece, graphNodes } = input;
    const sent = new Float64Array(graphNodes);
    const adjacency = new Int32Array(aligned(await shard.work.get(piece.adjacency)));
    spread(adjacency, await receive(shard, input), sent);
    const key = `${shard.prefix}sent`;
    await shard.work.put(key, bytesOf(sent));
    return [{ ...piece, sent: { key, total: sent.reduce((sum, value) => sum + value, 0) } }];
  },
};

const rankPieces: Stage<PieceInput, void, Piece[]> = {
  plan: ({ previous }) => planPieces(previous.flat()),
  run: async (shard, input) => emitRanks(shard, input.piece, await receive(shard, input), input.graphRank),
};

export const RANK_STAGES = [
  rankWholeGraphs,
  ...Array.from({ length: ITERATIONS }, () => spreadPieces),
  rankPieces,
];

/** A node may have several rows, from several shards of links. */
function readAdjacency(rows: string[][]): { adjacency: Adjacency; first: number; nodes: number } {
  const most = rows.reduce(
    (sum, row) => sum + 1 + Math.ceil((row[2] as string).length / (SITE_GRAPH.length + 1)),
    0,
  );
  const adjacency = new Int32Array(most);
  let [at, nodes] = [0, 0];
  const targets = new Set<number>();
  for (const [index, [, node, named]] of rows.entries()) {
    for (const target of named ? named.split(' ') : []) targets.add(Number(target) - 1);
    if (rows[index + 1]?.[1] === node) continue;
    adjacency[at++] = targets.size;
    for (const target of targets) adjacency[at++] = target;
    targets.clear();
    nodes++;
  }
  return { adjacency: adjacency.subarray(0, at), first: Number(rows[0]?.[1]) - 1, nodes };
}

function planPieces(pieces: Piece[]): PieceInput[] {
  return [...Map.groupBy(pieces, ({ graph }) => graph).values()].flatMap((all) => {
    const graphNodes = all.reduce((sum, { nodes }) => sum + nodes, 0);
    const sent = all.flatMap((piece) => piece.sent ?? []);
    const graphRank = sent.reduce((sum, { total }) => sum + total, graphNodes * rankOf(0));
    return all.map((piece) => {
      const slice = { offset: piece.first * RANK_BYTES, length: piece.nodes * RANK_BYTES };
      return { piece, graphNodes, graphRank, received: sent.map(({ key }) => ({ key, ...slice })) };
    });
  });
}

async function receive(shard: Shard, { piece, received }: PieceInput): Promise<Float64Array> {
  const sums = new Float64Array(piece.nodes);
  for (const slice of received) {
    const values = new Float64Array(aligned(await shard.work.get(slice.key, slice)));
    for (let node = 0; node < sums.length; node++) (sums[node] as number) += values[node] as number;
  }
  return sums;
}

/** A site's own rank travels with its first document. */
function emitRanks(
  shard: Shard,
  { graph, first }: Pick<Piece, 'graph' | 'first'>,
  received: Float64Array,
  total: number,
): void {
  for (const [at, value] of received.entries()) {
    const node = first + at + 1;
    const fact =
      graph === SITE_GRAPH ? `${docIdOf(node, 1)}\tsite_rank` : `${graph}_${formatId(node)}\tpagerank`;
    shard.emit('facts', `${fact}\t${rankOf(value) / total}`);
  }
}

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

function aligned(bytes: Uint8Array): ArrayBuffer {
  return new Uint8Array(bytes).buffer;
}
