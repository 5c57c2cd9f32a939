import type { Builtin } from './builtin.ts';
import { CONVERSION_FUNCTIONS } from './conversion-functions.ts';
import { ELEMENT_FUNCTIONS } from './element-functions.ts';
import { LIST_FUNCTIONS } from './list-functions.ts';
import { TEXT_FUNCTIONS } from './text-functions.ts';

export const BUILTINS: Record<string, Builtin> = {
  ...ELEMENT_FUNCTIONS,
  ...TEXT_FUNCTIONS,
  ...CONVERSION_FUNCTIONS,
  ...LIST_FUNCTIONS,
};
