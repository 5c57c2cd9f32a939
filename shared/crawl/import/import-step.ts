import { InputError, messageOf } from '../../errors.ts';
import type { FetchRow } from '../../schema/pack.ts';
import { GrowingObject } from '../../storage/growing-object.ts';
import type { ObjectStore } from '../../storage/interfaces.ts';
import { packText } from '../../storage/stored-json.ts';
import { type Exchange, header, isSuccess } from '../../web/http/exchange.ts';
import { normalizeUrl, siteOf } from '../../web/urls.ts';
import { exchangeOf, readRecords, type WarcRecord } from '../../web/warc/warc.ts';
import { FIELDS, ownFields, packCapture, RESPONSES, type Use } from '../analysis/capture.ts';
import { bundleMessages, type LaneMessage, type Outbox } from '../lane-state/messages.ts';
import type { ArchiveFile, StepPlan, TaskResult } from '../protocol/crawl-state.ts';
import type { Task } from '../protocol/leased-task.ts';
import type { CrawlPlatform } from '../protocol/platform.ts';
import { captureKey, payloadKey, scriptedDomKey, templatesKey } from '../sources/imported.ts';
import { IMPORT_PART_BYTES } from './build-settings.ts';

/** Responses are apart from the rest, since they are swept once the crawl is complete. */
interface Staging {
  responses: GrowingObject;
  rest: GrowingObject;
}

const MOST_NOTES_A_FILE = 10;

/**
 * Copies what the lanes will need from archives into the work store, where each piece can be read by itself,
 * and sends the lanes its place. Serves `build` and `--since`.
 */
export async function importArchives(task: Task<CrawlPlatform>, files: ArchiveFile[]): Promise<TaskResult> {
  const { platform, plan, prefix } = task;
  const work = platform.work(task.crawl);
  const outbox: Outbox = [];
  const damagedArchives: string[] = [];
  let parts = 0;
  const nextPart = (): Staging => ({
    responses: new GrowingObject(`${prefix}${parts}-${RESPONSES}`),
    rest: new GrowingObject(`${prefix}${parts++}`),
  });
  let staged = nextPart();
  let messages: LaneMessage[][] = [];
  const flush = async (): Promise<void> => {
    outbox.push(...bundleMessages(messages.flat(), plan.lanes.length, staged.rest));
    await Promise.all([staged.responses.write(work), staged.rest.write(work)]);
    staged = nextPart();
    messages = [];
  };

  for (const { location, key } of files) {
    const records = wholeRecords(platform.openCollection(location), key, damagedArchives);
    for await (const [record, request] of withRequests(records)) {
      messages.push(messagesFor(plan, record, request, staged));
      if (staged.responses.size + staged.rest.size > IMPORT_PART_BYTES) await flush();
    }
  }
  await flush();
  return { outbox, damagedArchives };
}

/** Adds to `notes` where the file is cut or damaged. */
async function* wholeRecords(store: ObjectStore, key: string, notes: string[]): AsyncIterable<WarcRecord> {
  let places = 0;
  try {
    yield* readRecords(store.stream(key), (damage) => {
      if (++places <= MOST_NOTES_A_FILE) notes.push(`${key} is ${damage}`);
    });
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${key}: ${messageOf(error)}`) : error;
  }
  if (places > MOST_NOTES_A_FILE) notes.push(`${key} is damaged in ${places} places in all`);
}

/** Each record but requests. A request comes just before its response in some archives, and just after in others. */
async function* withRequests(
  records: AsyncIterable<WarcRecord>,
): AsyncIterable<[WarcRecord, WarcRecord | undefined]> {
  let last: WarcRecord | undefined;
  for await (const record of records) {
    const [request, other] = record.type === 'request' ? [record, last] : [last, record];
    if (
      request?.type === 'request' &&
      other &&
      ['response', 'revisit'].includes(other.type) &&
      other.url === request.url
    ) {
      yield [other, request];
      last = undefined;
    } else {
      if (last) yield [last, undefined];
      last = record;
    }
  }
  if (last) yield [last, undefined];
}

function messagesFor(
  plan: StepPlan,
  record: WarcRecord,
  request: WarcRecord | undefined,
  staged: Staging,
): LaneMessage[] {
  const use = record.fields[FIELDS.use] as Use | undefined;
  const replay = plan.source === 'archive';
  const text = (): string => Buffer.from(record.block).toString();
  if (use === 'fetches') {
    const rows: FetchRow[] = replay ? JSON.parse(text()) : [];
    return rows.map((row) => ({ url: row.url, depth: 0, via: 'archive', row }));
  }
  const url = normalizeUrl(record.url ?? '');
  if (url === undefined || use === 'evidence') return [];
  if (use === 'scripted-dom') {
    return replay
      ? [
          {
            url,
            key: scriptedDomKey(url),
            stored: staged.rest.append(packText(JSON.stringify(text()))),
            mode: 'replace',
          },
        ]
      : [];
  }
  if (use === 'inherited-template' || use === 'founded-template') {
    const wanted = !replay || use === 'inherited-template';
    return wanted
      ? [
          {
            url,
            key: templatesKey(siteOf(url)),
            stored: staged.rest.append(packText(text())),
            mode: 'append',
          },
        ]
      : [];
  }
  const exchange = exchangeOf(record, request);
  return exchange && isWhole(exchange) ? captureMessages(replay, record, { ...exchange, url }, staged) : [];
}

function captureMessages(
  replay: boolean,
  record: WarcRecord,
  exchange: Exchange,
  staged: Staging,
): LaneMessage[] {
  const { url } = exchange;
  const fields = ownFields(record.fields);
  const use = fields[FIELDS.use];
  const digest = record.fields['warc-payload-digest'];
  if (record.type === 'revisit') {
    if (digest === undefined) return [];
    fields[FIELDS.revisitOf] = digest;
  }
  const stored = staged.responses.append(packCapture({ exchange, fields }));
  // Of several captures of a URL the last holds, unless it is an error or only points to an earlier one.
  const mode = isSuccess(exchange) && record.type !== 'revisit' ? 'replace' : 'fill';
  // A page in any lane may need a stylesheet, and a build cannot fetch it.
  const everyLane = replay && (use === 'stylesheet' || looksLikeStylesheet(exchange));
  const messages: LaneMessage[] = [
    { url, key: captureKey(url), stored, mode, ...(everyLane && { everyLane }) },
  ];
  if (!use && digest && record.type !== 'revisit')
    messages.push({ url, key: payloadKey(digest), stored, mode: 'fill', ...(everyLane && { everyLane }) });
  if (use === 'stylesheet' || url === `${siteOf(url)}/robots.txt`) return messages;
  return [
    ...messages,
    replay
      ? { url, depth: 0, via: 'archive' }
      : { url, depth: Number(fields[FIELDS.depth] ?? 1), via: 'link' },
  ];
}

/** By its name too, since that may be all that a redirect to one shows. */
function looksLikeStylesheet(exchange: Exchange): boolean {
  return /^\s*text\/css/i.test(header(exchange, 'content-type') ?? '') || /\.css(\?|$)/i.test(exchange.url);
}

/** Answers that hold no page of their own: to a HEAD or a conditional request, or with a part of the body. */
function isWhole({ status, request }: Exchange): boolean {
  return status !== 304 && status !== 206 && Buffer.from(request.subarray(0, 5)).toString() !== 'HEAD ';
}
