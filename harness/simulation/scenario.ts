import { OUTAGE_KINDS, type Outage } from './outage.ts';

/** What may befall a call. */
export const FAULTS = [
  'death before',
  'death after',
  'error before',
  'error after',
  /** The client repeats a write that had happened, so that a conditional one reports failure. */
  'repeat',
  /** The call fails, and takes effect some seconds later. */
  'straggler',
  /** The worker sleeps through the end of its lease. */
  'freeze before',
  'freeze after',
] as const;

export type Fault = (typeof FAULTS)[number];

export interface Scenario {
  /** Decides every delay, and the fate of every message. */
  seed: number;
  lanes: number;
  turnMs: number;
  /** A page kills every worker that analyses it. */
  poison: boolean;
  /** The crawl is first cut short or given less to do, and publishes. Then it is reopened. */
  cutShort?: 'budget' | 'stop' | 'patterns' | 'seeds';
  outage?: Outage;
  publisher: 'light' | 'real';
  /** The chance that a message is lost. It is as likely to be doubled, and to be late. */
  messageTrouble: number;
  /** By the number of the write, or of the other call, in the run. */
  writeFaults: Map<number, Fault>;
  readFaults: Map<number, Fault>;
}

export const UNDISTURBED: Scenario = {
  seed: 0,
  lanes: 1,
  turnMs: 60_000,
  poison: false,
  publisher: 'light',
  messageTrouble: 0,
  writeFaults: new Map(),
  readFaults: new Map(),
};

const REAL_PUBLISH_EVERY = 100;

/** Whole numbers below the given one, from a multiplicative generator. */
export function randomNumbers(seed: number): (below: number) => number {
  let state = (Math.imul(seed + 1, 0x9e3779b1) >>> 1) % 0x7ffffffe || 1;
  return (below) => {
    state = (state * 48_271) % 0x7fffffff;
    return Math.floor((state / 0x7fffffff) * below);
  };
}

export function scenarioOf(seed: number): Scenario {
  const random = randomNumbers(seed);
  const pick = <T>(choices: readonly T[]): T => choices[random(choices.length)] as T;
  const faults = (gap: number): Map<number, Fault> =>
    new Map(Array.from({ length: 2000 / gap }, (_, index) => [index * gap + random(gap), pick(FAULTS)]));
  return {
    seed,
    lanes: pick([1, 2, 3, 4]),
    turnMs: pick([16_000, 60_000, 120_000]),
    poison: random(5) === 0,
    cutShort: pick([
      undefined,
      undefined,
      undefined,
      undefined,
      'patterns',
      'seeds',
      'budget',
      'stop',
    ] as const),
    publisher: seed % REAL_PUBLISH_EVERY === 0 ? 'real' : 'light',
    messageTrouble: pick([0, 0.05, 0.2]),
    writeFaults: faults(pick([20, 40, 80])),
    readFaults: faults(pick([100, 400])),
    outage: pick([
      undefined,
      {
        kind: pick(OUTAGE_KINDS),
        request: random(60),
        // The last is longer than a crawl waits.
        ms: pick([3000, 20_000, 40_000, 300_000, 900_000]),
        everywhere: random(2) === 0,
      },
    ]),
  };
}
