import { shortDigest } from '../../collection/digests.ts';
import { urlOfKey } from '../../schema/keys.ts';
import type { Outcome } from '../../schema/outcomes.ts';
import { groupsOf } from '../shuffle/runs.ts';
import type { Stage } from '../shuffle/stage.ts';

/** Answers that say that the URL is no longer a document. After any other, the page may well still be there. */
const FINAL_OUTCOMES: readonly string[] = [
  'folded',
  'soft_404',
  'noindex',
  'opted_out',
  'other_language',
  'unsupported_type',
] satisfies Outcome[];
/** A redirect's outcome may be its target's, such as `out_of_scope`. */
const FINAL_STATUSES = ['301', '302', '303', '307', '308', '404', '410'];

export const writeChanges: Stage = {
  reads: 'history',
  async run(shard, range): Promise<void> {
    const changes = shard.open('changes');
    for (const [key, rows] of groupsOf(await shard.read(range))) {
      const [earlier, fetch, now] = ['earlier', 'fetch', 'now'].map((kind) =>
        rows.find((row) => row[1] === kind)?.slice(2),
      );
      if (!earlier && !now) continue;
      const url = urlOfKey(key);
      const change = changeOf(earlier, now, fetch);
      changes.add({ url, change, doc_key: shortDigest(url), doc_id: now?.[0], earlier_doc_id: earlier?.[0] });
      shard.tally.add('change', change, 1);
    }
  },
};

/** `earlier` and `now` are an ID and the digests of the body and of the main text. */
function changeOf(earlier?: string[], now?: string[], [outcome = '', status = '']: string[] = []): string {
  if (!earlier) return 'new';
  // What other pages of the site say can move an untouched page's main text, so an equal body settles it too.
  if (now) return now[1] === earlier[1] || now[2] === earlier[2] ? 'unchanged' : 'changed';
  // With no status it was refused unasked, as a PDF is by its extension.
  if (!status) return 'unreachable';
  return FINAL_OUTCOMES.includes(outcome) || FINAL_STATUSES.includes(status) ? 'gone' : 'unreachable';
}
