import { defineFunction } from '../../../../shared/query/index.ts';

export const shout = defineFunction('shout', (text) => `${text.toUpperCase()}!`);
