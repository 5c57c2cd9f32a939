import { z } from 'zod';

const name = z
  .string()
  .regex(
    /^[a-z][a-z0-9_]{0,62}$/,
    'expected lower-case letters, digits and underscores, starting with a letter',
  );
const type = z.enum(['string', 'int', 'bigint', 'double', 'boolean', 'timestamp', 'array<string>']);
/** Glue takes no more than this, and no line break. */
const description = z.string().regex(/^.{0,255}$/, 'expected one line of at most 255 characters');

/** What a crawl stores of a user's extractor. */
export const extractorShape = z.strictObject({
  table: name,
  description: description.optional(),
  columns: z
    .record(
      z.string(),
      z.union([type, z.tuple([type, description])], `expected one of ${type.options.join(', ')}`),
    )
    .superRefine((columns, context) => {
      if (Object.keys(columns).length === 0) context.addIssue('expected at least one column');
      for (const column of Object.keys(columns)) {
        const taken = ['doc_id', 'crawl'].includes(column) ? 'Sitefold adds this column itself' : undefined;
        const message = name.safeParse(column).error?.issues[0]?.message ?? taken;
        if (message) context.addIssue({ code: 'custom', path: [column], message });
      }
    }),
  /** Of the source of `extract`, so that a crawl does not go on with other code. */
  digest: z.string().optional(),
});

export type StoredShape = z.output<typeof extractorShape>;
