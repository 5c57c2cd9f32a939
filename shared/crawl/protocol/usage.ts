import type { ObjectStore, RecordStore } from '../../storage/interfaces.ts';
import type { Platform } from './platform.ts';

/** What committed tasks used, for the cost estimate. */
export type Usage = Record<
  | 'tasks'
  | 'gbSeconds'
  | 'objectWrites'
  | 'objectReads'
  | 'recordWrites'
  | 'recordReads'
  | 'messages'
  | 'renders'
  | 'renderSeconds'
  | 'scannedBytes',
  number
>;

export function noUsage(): Usage {
  return {
    tasks: 0,
    gbSeconds: 0,
    objectWrites: 0,
    objectReads: 0,
    recordWrites: 0,
    recordReads: 0,
    messages: 0,
    renders: 0,
    renderSeconds: 0,
    scannedBytes: 0,
  };
}

/** The same platform, counting its requests. */
export function metered<P extends Platform>(platform: P, usage: Usage): P {
  const objects = (store: ObjectStore): ObjectStore =>
    counting(store, usage, {
      put: 'objectWrites',
      upload: 'objectWrites',
      list: 'objectWrites',
      get: 'objectReads',
      stream: 'objectReads',
      download: 'objectReads',
    });
  return Object.assign(Object.create(platform), {
    records: counting<RecordStore>(platform.records, usage, {
      put: 'recordWrites',
      delete: 'recordWrites',
      get: 'recordReads',
      list: 'recordReads',
    }),
    work: (crawl: string) => objects(platform.work(crawl)),
    collection: (crawl: string) => objects(platform.collection(crawl)),
  });
}

function counting<T extends object>(
  store: T,
  usage: Usage,
  meters: { [Method in keyof T]?: keyof Usage },
): T {
  return new Proxy(store, {
    get: (target, name) => {
      const member = Reflect.get(target, name);
      if (typeof member !== 'function') return member;
      const meter = meters[name as keyof T];
      return (...parameters: unknown[]): unknown => {
        if (meter) usage[meter]++;
        return member.apply(target, parameters);
      };
    },
  });
}
