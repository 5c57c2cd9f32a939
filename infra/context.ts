import { z } from 'zod';
import { validate } from '../shared/schema/settings.ts';
import { type Options, optionsSchema } from './options.ts';

const contextSchema = optionsSchema.extend({
  stackName: z
    .string()
    .regex(/^[A-Za-z][A-Za-z0-9-]{0,63}$/, 'expected up to 64 letters, digits and hyphens')
    .default('Sitefold'),
});
const properties = z.toJSONSchema(contextSchema, { io: 'input' }).properties as Record<
  string,
  { type: string }
>;

/** Reads CDK context, in which `-c` gives every value as text. A misspelt option is an error. */
export function readContext(context: Record<string, unknown>): Options & { stackName: string } {
  const given: Record<string, unknown> = {};
  for (const [typed, value] of Object.entries(context)) {
    const name = Object.keys(properties).find((known) => fold(known) === fold(typed));
    if (name) given[name] = typeof value === 'string' ? fromText(value, properties[name]?.type) : value;
    // CDK's own keys all have punctuation.
    else if (/^\w+$/.test(typed)) given[typed] = value;
  }
  return validate(contextSchema, given, 'CDK context');
}

function fromText(text: string, type: string | undefined): unknown {
  if (type === 'array') return text.split(/[\s,]+/).filter(Boolean);
  return (type === 'integer' || type === 'number') && /^\d+(\.\d+)?$/.test(text) ? Number(text) : text;
}

function fold(key: string): string {
  return key.toLowerCase().replace(/[_-]/g, '');
}
