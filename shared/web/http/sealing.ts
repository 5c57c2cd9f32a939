/** Encrypts what a session depends on, such as its cookies, under the credentials that opened it. */
import { createCipheriv, createDecipheriv, hash, randomBytes, scryptSync } from 'node:crypto';
import { LRUCache } from 'lru-cache';

const VERSION = '1';
const CIPHER = 'aes-256-gcm';

/** A key is slow to derive, so that a weak password is slow to guess from what it sealed. */
const keys = new LRUCache<string, Buffer>({ max: 10_000 });
const ownSalt = randomBytes(16).toString('base64url');

function keyOf(secret: string, salt: string): Buffer {
  const name = hash('sha256', `${salt} ${secret}`);
  const key = keys.get(name) ?? scryptSync(secret, salt, 32);
  keys.set(name, key);
  return key;
}

export function seal(text: string, secret: string): string {
  const nonce = randomBytes(12);
  const cipher = createCipheriv(CIPHER, keyOf(secret, ownSalt), nonce);
  const data = Buffer.concat([cipher.update(text), cipher.final()]);
  const parts = [nonce, cipher.getAuthTag(), data].map((part) => part.toString('base64url'));
  return [VERSION, ownSalt, ...parts].join('.');
}

/** Gives nothing under any other secret. */
export function unseal(sealed: string, secret: string): string | undefined {
  const [version, salt = '', ...parts] = sealed.split('.');
  const [nonce, tag, data] = parts.map((part) => Buffer.from(part, 'base64url'));
  if (version !== VERSION || !nonce || !tag || !data) return undefined;
  try {
    const decipher = createDecipheriv(CIPHER, keyOf(secret, salt), nonce).setAuthTag(tag);
    return Buffer.concat([decipher.update(data), decipher.final()]).toString();
  } catch {
    return undefined;
  }
}
