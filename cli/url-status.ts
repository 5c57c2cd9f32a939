import { openCollection } from '../shared/collection/reader.ts';
import { reportUrl, type UrlReport } from '../shared/collection/url-fates.ts';
import { counted, labelled } from './summary.ts';

export async function readUrlStatus(folder: string, url: string): Promise<UrlReport> {
  await using collection = await openCollection(folder);
  return await reportUrl(collection, url);
}

export function describeUrl({ fates, document, linkedFrom, linkingPages, similar }: UrlReport): string {
  const shown = linkedFrom.length < linkingPages ? `, of which the first ${linkedFrom.length}` : '';
  const lines: [label: string, value: string | undefined][] = [
    ...fates.flatMap(({ url, outcome, reason }, hop): [string, string][] => [
      [hop === 0 ? 'URL' : 'Leads to', url],
      ['Outcome', outcome ? `${outcome}: ${reason}` : reason],
    ]),
    ['Document', document ? `${document.doc_id} ${document.title}` : undefined],
    ...similar.map((url): [string, string] => ['Similar', url]),
    ['Linked from', `${counted(linkingPages, 'page')}${shown}`],
    ...linkedFrom.map(({ url, anchors: [anchor] }): [string, string] => [
      '',
      anchor ? `${url} "${anchor}"` : url,
    ]),
  ];
  // A control character in crawled text would be a command to the terminal.
  return labelled(lines.map(([label, value]) => [label, value?.replace(/\p{Cc}/gu, ' ')]));
}
