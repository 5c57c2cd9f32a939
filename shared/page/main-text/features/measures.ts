import { codeAt } from '../../dom/characters.ts';
import { STYLE, type StyledSpan } from '../../inline/text-line.ts';
import { hashText } from './lexicon.ts';

/** What a block's visible text is made of. Amounts are in characters. */
export interface Measure {
  /** A Chinese, Japanese or Korean character counts as three, so that sizes mean the same in every script. */
  size: number;
  linked: number;
  /** The unlinked size of a block that reads as sentences, else 0. */
  prose: number;
  links: number;
  /** Shares of the text. */
  anchored: number;
  strong: number;
  emphasis: number;
  code: number;
  digits: number;
  capitals: number;
  stops: number;
  commas: number;
  /** Whether it is a short line with an amount of money. */
  isPrice: boolean;
  /** Whether it is a short line of the form "Label: value". */
  isLabelled: boolean;
  hash: number;
}

const WIDE_WEIGHT = 3;
const PROSE_SIZE = { punctuated: 60, bare: 160 };

const MAX_FACT_LENGTH = 120;
const MAX_LABEL_LENGTH = 40;
const SIGN = '[$¢-¥֏؋৲৳૱௹฿៛₠-⃀﷼﹩＄￠￡￥￦]';
const BEFORE_AMOUNT = 'USD|EUR|GBP|CHF|CAD|AUD|kr|Rp|Rs|RM';
const AFTER_AMOUNT = 'USD|EUR|GBP|CHF|SEK|NOK|DKK|PLN|CZK|kr|zł|Kč|Ft|lei|TL|руб|грн|лв|บาท|تومان|ريال';
/** Far cheaper than `PRICE`, and rules it out for most lines. */
const CURRENCY = new RegExp(`${SIGN}|[円元원đ]|${BEFORE_AMOUNT}|${AFTER_AMOUNT}`);
const PRICE = new RegExp(
  `(?:${SIGN}|\\b(?:${BEFORE_AMOUNT})\\.?) ?\\d|[\\d⁰-⁹¹²³][.,]?[-–]? ?(?:${SIGN}|[円元원đ]|(?:${AFTER_AMOUNT})(?!\\p{L}))`,
  'u',
);

function isStop(code: number): boolean {
  return code === 46 || code === 33 || code === 63 || code === 0x3002 || code === 0x964 || code === 0x61f;
}

function countCharacters(
  text: string,
): Record<'wide' | 'capitals' | 'digits' | 'commas' | 'stops' | 'colon', number> {
  const counts = { wide: 0, capitals: 0, digits: 0, commas: 0, stops: 0, colon: 0 };
  const { length } = text;
  for (let at = 0; at < length; at++) {
    const code = codeAt(text, at);
    if ((code >= 97 && code <= 122) || code === 32) continue;
    if (code >= 65 && code <= 90) counts.capitals++;
    else if (code >= 48 && code <= 57) counts.digits++;
    else if (code === 44 || code === 0x3001 || code === 0xff0c || code === 0x60c) counts.commas++;
    else if (code === 58 || code === 0xff1a) counts.colon ||= at;
    else if (isStop(code))
      counts.stops += Number(code > 127 || at + 1 === length || codeAt(text, at + 1) === 32);
    else if (code >= 0x3040 && code < 0xd800) counts.wide++;
  }
  return counts;
}

export function countRuns(
  runs: readonly StyledSpan[],
): Record<'links' | 'linked' | 'anchored' | 'strong' | 'emphasis' | 'code', number> {
  const counts = { links: 0, linked: 0, anchored: 0, strong: 0, emphasis: 0, code: 0 };
  for (const run of runs) {
    const length = run[1] - run[0];
    const style = run[2];
    const href = run[3];
    if (style & STYLE.hidden) continue;
    if (style & STYLE.strong) counts.strong += length;
    if (style & STYLE.emphasis) counts.emphasis += length;
    if (style & STYLE.code) counts.code += length;
    if (href === undefined) continue;
    counts.links++;
    counts.linked += length;
    if (href.startsWith('#')) counts.anchored += length;
  }
  return counts;
}

/** `text` is the visible text, and `runs` are those of the whole. */
export function measureBlock(text: string, runs: readonly StyledSpan[]): Measure {
  const { wide, capitals, digits, commas, stops, colon } = countCharacters(text);
  const { links, linked, anchored, strong, emphasis, code } = countRuns(runs);
  const length = text.length || 1;
  const size = text.length + wide * (WIDE_WEIGHT - 1);
  const linkedSize = (linked / length) * size;
  const isProse = size - linkedSize >= (stops > 0 ? PROSE_SIZE.punctuated : PROSE_SIZE.bare);
  return {
    size,
    linked: linkedSize,
    prose: isProse ? size - linkedSize : 0,
    links,
    anchored: anchored / length,
    strong: strong / length,
    emphasis: emphasis / length,
    code: code / length,
    digits: digits / length,
    capitals: capitals / length,
    stops,
    commas,
    isPrice: digits > 0 && text.length <= MAX_FACT_LENGTH && CURRENCY.test(text) && PRICE.test(text),
    isLabelled:
      colon > 1 && colon < MAX_LABEL_LENGTH && colon < text.length - 1 && text.length <= MAX_FACT_LENGTH,
    hash: hashText(text),
  };
}

/** Whether most of a block leads to another page. */
export function isLink({ linked, size, anchored }: Measure): boolean {
  return linked > size / 2 && anchored === 0;
}

/** The blocks from `first` up to `end`. */
export interface Span {
  first: number;
  end: number;
}

/** Sums of an amount over any span of blocks, in constant time. */
export class Totals {
  readonly all: number;
  /** A plain array, which is far cheaper to make than a typed one. */
  private readonly sums: number[] = [0];

  constructor(blocks: number, amountOf: (block: number) => number) {
    let sum = 0;
    for (let block = 0; block < blocks; block++) {
      sum += amountOf(block);
      this.sums.push(sum);
    }
    this.all = sum;
  }

  /** Of the blocks before this one. */
  before(block: number): number {
    return this.sums[Math.max(0, Math.min(block, this.sums.length - 1))] as number;
  }

  between(first: number, end: number): number {
    return this.before(end) - this.before(first);
  }

  of({ first, end }: Span): number {
    return (this.sums[end] as number) - (this.sums[first] as number);
  }
}

/** The innermost container with over this share of the amount. The share is at least a half. */
export function coreOf<Container extends Span>(
  containers: readonly Container[],
  amount: Totals,
  share: number,
): Container {
  return containers.findLast((span) => amount.of(span) > share * amount.all) ?? (containers[0] as Container);
}

/** 0 inside the span, and outside it the number of blocks up to it, negative before it. */
export function offsetFrom({ first, end }: Span, block: number): number {
  return block < first ? block - first : Math.max(0, block - end + 1);
}

const FAR = 1000;

/** For each block, how many blocks away the nearest other block that passes a test is, on either side. */
export function distancesTo(
  blocks: number,
  passes: (block: number) => boolean,
): { back: Int32Array; ahead: Int32Array } {
  const back = new Int32Array(blocks).fill(FAR);
  const ahead = new Int32Array(blocks).fill(FAR);
  let last = -1;
  for (let block = 0; block < blocks; block++) {
    if (last >= 0) back[block] = block - last;
    if (!passes(block)) continue;
    for (let earlier = Math.max(last, 0); earlier < block; earlier++) ahead[earlier] = block - earlier;
    last = block;
  }
  return { back, ahead };
}
