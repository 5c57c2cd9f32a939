export type Shape = 'price' | 'date' | 'number' | 'code' | 'text';

const CURRENCY =
  '(?:(?:US|CA?|AU?|NZ|HK|S|R|MX)? ?\\p{Sc}|USD|EUR|GBP|JPY|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|INR|CNY|BRL|RUB|kr\\.?|zł|Kč|Ft|lei|Rs\\.?|Rp|RM|TL|руб\\.?|円|元|원)';
const AMOUNT = "\\d[\\d.,' ⁰¹²³⁴-⁹]*(?:,-|,–)?";
const ONE_PRICE = `(?:${CURRENCY} ?${AMOUNT}(?: ?${CURRENCY})?|${AMOUNT} ?${CURRENCY}\\d{0,2})`;
const PRICE = new RegExp(
  `^(?:(?:[Ff]rom|[Aa]b|[Dd]ès|[Ss]tarting at) )?${ONE_PRICE}(?: ?(?:[-–—~〜]|to) ?${ONE_PRICE})? ?(?:\\*|[(（]税[込抜][)）])?$`,
  'u',
);
const ONLY_CURRENCY = new RegExp(`^${CURRENCY}$`, 'u');
const STARTS_PRICE = new RegExp(`^${ONE_PRICE}`, 'u');
const RAISED_CENTS = /(?<![\d.,])(\d{1,3}(?:[.,' ]\d{3})+|\d+)([.,]?)([⁰¹²³⁴-⁹]{2})(?![⁰¹²³⁴-⁹])/g;
const MONTH =
  '(?:jan|fe[bv]|fév|m[aä]r|a[pvb]r|ma[yi]|ju[nli]|a[ugo][gûo]|sep|o[ck]t|nov|d[eéi][cz]|ene)\\p{L}{0,7}\\.?';
const DATE = new RegExp(
  `^(?:\\p{L}{3,9},? )?(?:\\d{4}[-/.年] ?\\d\\d?[-/.月]|\\d\\d?[-/.]\\d\\d?[-/.]\\d{2,4}(?![.\\d])|(?:\\d\\d?(?:\\.|st|nd|rd|th)? )?${MONTH} (?:\\d\\d?(?:st|nd|rd|th)?,? )?\\d{4}\\b).{0,24}$`,
  'iu',
);

export function shapeOf(text: string): Shape {
  if (text.length > 50 || !/\d/.test(text)) return 'text';
  if (PRICE.test(text)) return 'price';
  if (DATE.test(text)) return 'date';
  if (/^[(#+-]?\d[\d.,]*[%).]?$/.test(text)) return 'number';
  return /^[\w./#-]+$/.test(text) ? 'code' : 'text';
}

export function isPrice(text: string): boolean {
  return text.length <= 50 && /\d/.test(text) && PRICE.test(text);
}

/** `$19⁹⁹` as `$19.99`, which is what people type and what a spreadsheet reads. */
export function withPlainCents(text: string): string {
  if (text.length > 50 || !/[⁰¹²³⁴-⁹]/.test(text) || !isPrice(splitAtColon(text)?.[1] ?? text)) return text;
  return text.replace(
    RAISED_CENTS,
    (_, whole: string, mark: string, cents: string) =>
      whole + (mark || (whole.includes('.') ? ',' : '.')) + cents.normalize('NFKC'),
  );
}

export function isPriceOrDate(text: string): boolean {
  const shape = shapeOf(text);
  return shape === 'price' || shape === 'date';
}

export function isColon(character: string | undefined): boolean {
  return character === ':' || character === '：';
}

export function isCurrency(text: string): boolean {
  return text.length < 6 && ONLY_CURRENCY.test(text);
}

export function startsWithPrice(text: string): boolean {
  return STARTS_PRICE.test(text);
}

/** What stands between the values of a list. */
export function isConnector(text: string): boolean {
  return text.length < 7 && /^(?:[^\p{L}\p{N}★☆✓✔✗]+|,? ?(?:and|und|et|y|e|or|with))$/u.test(text);
}

export function endsSentence(text: string): boolean {
  return /[.!?:。…]["”')\]]?$/.test(text.slice(-2));
}

export function wordCount(text: string): number {
  let words = 1;
  for (let at = text.indexOf(' '); at >= 0; at = text.indexOf(' ', at + 1)) words++;
  // Chinese and Japanese have no spaces.
  return Math.max(text.charCodeAt(0), text.charCodeAt(text.length >> 1)) >= 0x3000
    ? Math.max(words, text.length / 3)
    : words;
}

/** Short enough, and wordy enough, to be what a value is called. */
export function mayBeLabel(text: string): boolean {
  return (
    text.length <= 50 &&
    /\p{L}/u.test(text) &&
    wordCount(text) <= 7 &&
    !/[!?]$|[.!?] \p{Lu}\p{Ll}+ /u.test(text)
  );
}

/** `Publisher: Zebra` as its label and its value. */
export function splitAtColon(text: string): [label: string, value: string] | undefined {
  const at = text.search(/: |：/);
  const label = text.slice(0, Math.max(at, 0)).trim();
  const value = text.slice(at + 1).trim();
  return at > 0 && value && mayBeLabel(label) ? [label, value] : undefined;
}

/** `【素材】綿` as its label and its value. */
export function splitAtBracket(text: string): [label: string, value: string] | undefined {
  const found = text[0] === '【' ? /^【([^】]{1,20})】[ :：]*(.+)/.exec(text) : null;
  return found ? [found[1] as string, found[2] as string] : undefined;
}

/** The number of a price, or of the start of a range. A mark before three digits groups thousands, in whatever country. */
export function amountIn(text: string): number {
  const plain = text.normalize('NFKC').replace(/(?<=[1-9]\d{0,2})[,.'’ ](?=\d{3}(?!\d))/g, '');
  return Number(/\d+(?:[.,]\d+)?/.exec(plain)?.[0].replace(',', '.'));
}

/** Without the separators and the brackets that the template puts around it. */
export function bare(text: string): string {
  const inner = text.replace(
    /^(?:[:：|·•・■□●◆◇▼,;›»\u200e\u200f]\s*|[-–—/] )+|(?:\s?[:：|·•,;›»\u200e\u200f]| [-–—/(]){1,6}$/g,
    '',
  );
  return /^\([^()]+\)$|^\[[^[\]]+\]$|^【[^】]+】$/.test(inner) ? inner.slice(1, -1).trim() : inner;
}

export function isAvailability(text: string): boolean {
  return (
    text.length < 60 &&
    /\b(?:in|out of|low) stock|sold out|available\b|back-?order|pre-?order|usually ships|auf lager|lieferbar|在庫/i.test(
      text,
    )
  );
}
