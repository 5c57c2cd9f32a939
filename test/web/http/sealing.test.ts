import { expect, test } from 'vitest';
import { seal, unseal } from '../../../shared/web/http/sealing.ts';

test('what is sealed opens under its own secret alone, and not once it is altered', () => {
  const sealed = seal('session=live', 'secret');
  expect(unseal(sealed, 'secret')).toBe('session=live');
  expect(unseal(sealed, 'another')).toBeUndefined();
  expect(unseal(sealed.slice(0, -2), 'secret')).toBeUndefined();
  expect(Buffer.from(sealed.split('.').at(-1), 'base64url').toString()).not.toContain('live');
});
