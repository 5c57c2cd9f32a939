/** Completes the chain of a server that leaves out an intermediate certificate, from the issuer's URL (RFC 5280, 4.2.2.1). */
import { X509Certificate } from 'node:crypto';
import tls from 'node:tls';
import { LRUCache } from 'lru-cache';
import { ConnectError } from './address-guard.ts';

/** The server's chain stops short of a trusted root. */
export class IncompleteChain extends ConnectError {
  readonly sent: X509Certificate[];

  constructor(message: string, socket: tls.TLSSocket) {
    super('tls', message);
    this.sent = [];
    let certificate = socket.getPeerX509Certificate();
    for (; certificate && this.sent.length < LONGEST_CHAIN; certificate = certificate.issuerCertificate) {
      this.sent.push(certificate);
    }
  }
}

const LONGEST_CHAIN = 6;
const MOST_URLS = 2;

/** By URL. Few authorities sign for many sites, and a certificate is checked each time that it is used. */
const downloaded = new LRUCache<string, X509Certificate[]>({ max: 500, ttl: 3_600_000 });

/**
 * The issuers of the server's certificate up to a root that is trusted already, as PEM, or nothing if they lead to none.
 * TLS then verifies the chain as it does any other.
 */
export async function completeChain(
  { sent }: IncompleteChain,
  download: (url: string) => Promise<Uint8Array | undefined>,
): Promise<string[] | undefined> {
  const roots = tls.getCACertificates().map((pem) => new X509Certificate(pem));
  const issuers: X509Certificate[] = [];
  for (let subject = sent[0]; subject && issuers.length < LONGEST_CHAIN; ) {
    const root = roots.find((candidate) => hasSigned(candidate, subject as X509Certificate));
    if (root) return [...issuers, root].map(String);
    subject = intermediateOf(subject, sent) ?? (await downloadIssuer(subject, download));
    if (subject) issuers.push(subject);
  }
  return undefined;
}

function hasSigned(issuer: X509Certificate, subject: X509Certificate): boolean {
  return subject.checkIssued(issuer) && subject.verify(issuer.publicKey);
}

/** OpenSSL would take a certificate that names itself as its issuer for a root. */
function intermediateOf(subject: X509Certificate, offered: X509Certificate[]): X509Certificate | undefined {
  return offered.find((issuer) => issuer.ca && !issuer.checkIssued(issuer) && hasSigned(issuer, subject));
}

async function downloadIssuer(
  subject: X509Certificate,
  download: (url: string) => Promise<Uint8Array | undefined>,
): Promise<X509Certificate | undefined> {
  const urls = subject.infoAccess?.match(/(?<=^CA Issuers - URI:)http:\/\/\S+/gm) ?? [];
  for (const url of urls.slice(0, MOST_URLS)) {
    const offered = downloaded.get(url) ?? certificatesIn((await download(url)) ?? new Uint8Array());
    const issuer = intermediateOf(subject, offered);
    if (!issuer) continue;
    downloaded.set(url, offered, { noUpdateTTL: true });
    return issuer;
  }
  return undefined;
}

/** One certificate as DER or PEM, or those of a PKCS #7 bundle, in which each starts with two long DER sequences. */
function certificatesIn(bytes: Uint8Array): X509Certificate[] {
  const text = Buffer.from(bytes).toString('latin1');
  const starts = text.matchAll(/0\x82..0\x82|-----BEGIN CERTIFICATE/gs).take(4 * LONGEST_CHAIN);
  return starts.toArray().flatMap(({ index }) => {
    try {
      return new X509Certificate(bytes.subarray(index));
    } catch {
      return [];
    }
  });
}
