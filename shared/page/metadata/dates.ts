const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];

const SPELLINGS = [
  /^(?<year>\d{4})\s*[-/.年년]\s*(?<month>\d\d?)\s*[-/.月월]\s*(?<day>\d\d?)(?!\d)[日일]?/,
  /^(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)(?!\d)/,
  /^(?<day>\d\d?)\.(?<month>\d\d?)\.(?<year>\d{4})/,
  /^(?:\w+,? )?(?<day>\d\d?)(?:st|nd|rd|th)?[ -](?<month>[a-z]{3})[a-z]*[.,]?[ -](?<year>\d{4})/i,
  /^(?:\w+,? )?(?<month>[a-z]{3})[a-z]*\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})/i,
];

const ZONED_TIME = /^[T ](\d\d:\d\d)(:\d\d)?(?:\.\d+)? ?(?:Z|(?:GMT|UTC)?([+-]\d\d):?(\d\d)?|GMT|UTC)$/i;

/**
 * A stated date in ISO 8601. The time is kept only when it has a zone, with its own offset, so the first ten characters
 * are always the day that the page states. Spellings that can be read two ways, such as 03/04/2020, give nothing.
 */
export function isoDate(stated: string): string | undefined {
  const text = stated.normalize('NFKC').trim();
  const match = SPELLINGS.map((spelling) => spelling.exec(text)).find(Boolean);
  if (!match?.groups) return undefined;
  const { year = '', month = '', day = '' } = match.groups;
  const monthNumber = Number(month) || MONTHS.indexOf(month.toLowerCase()) + 1;
  const date = new Date(Date.UTC(Number(year), monthNumber - 1, Number(day)));
  // Publishing systems write year 1 or the Unix epoch for "no date".
  if (date.getUTCMonth() !== monthNumber - 1 || Number(year) < 1000 || date.getTime() === 0) return undefined;
  const isoDay = date.toISOString().slice(0, 10);
  const [, time, seconds = ':00', hours, minutes = '00'] = ZONED_TIME.exec(text.slice(match[0].length)) ?? [];
  const instant = `${isoDay}T${time}${seconds}${hours ? `${hours}:${minutes}` : 'Z'}`;
  return time && !Number.isNaN(Date.parse(instant)) ? instant : isoDay;
}
