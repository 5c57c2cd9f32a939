import { unescape as percentDecode } from 'node:querystring';
import { Writable } from 'node:stream';
import { Client, type FTPContext, FTPError, type FTPResponse } from 'basic-ftp';
import { messageOf } from '../../errors.ts';
import { ConnectError } from '../../web/http/address-guard.ts';
import { Dialer } from '../../web/http/dialer.ts';
import { endpointOf } from '../../web/urls.ts';
import { ActionError } from '../plan/errors.ts';
import type { ClientOptions } from './query-client.ts';

/** Downloads a file. Both connections pass the address guard, and the second goes only to the first one's host. */
export async function ftpDownload(
  url: URL,
  options: ClientOptions,
  signal: AbortSignal,
): Promise<Uint8Array> {
  const { host } = endpointOf(url);
  const client = new Client(options.fetchTimeout);
  const close = (): void => client.close();
  signal.addEventListener('abort', close);
  try {
    const dialer = new Dialer(options);
    const { socket, address } = await dialer.connect({ host, port: Number(url.port || 21) }, signal);
    client.ftp.socket = socket;
    client.prepareTransfer = async (ftp: FTPContext): Promise<FTPResponse> => {
      const { response, port } = await passivePort(ftp);
      const checked = address ? new Dialer({ ...options, network: 'any' }) : dialer;
      ftp.dataSocket = (await checked.connect({ host: address ?? host, port }, signal)).socket;
      return response;
    };
    await greeting(client.ftp);
    await client.login(
      percentDecode(url.username) || 'anonymous',
      percentDecode(url.password) || 'sitefold@',
    );
    await client.send('TYPE I');
    return await download(client, percentDecode(url.pathname.slice(1)), options.maxBodyBytes);
  } catch (error) {
    if (error instanceof ActionError) throw error;
    const isRefused = error instanceof ConnectError && error.reason === 'address_refused';
    const isFinal = error instanceof FTPError && error.code >= 500;
    const fault = isRefused ? 'refused' : isFinal ? 'permanent' : 'transient';
    throw new ActionError(fault, `ftp://${url.host}${url.pathname}: ${messageOf(error)}`);
  } finally {
    signal.removeEventListener('abort', close);
    close();
  }
}

function greeting(ftp: FTPContext): Promise<unknown> {
  const greeted = ftp.handle(undefined, (response, task) => {
    if (response instanceof Error) task.reject(response);
    else if (response.code >= 200) task.resolve(response);
  });
  ftp.socket.resume();
  return greeted;
}

async function passivePort(ftp: FTPContext): Promise<{ response: FTPResponse; port: number }> {
  const response = await ftp.request('EPSV').catch(() => ftp.request('PASV'));
  const port = passivePortOf(response.message);
  if (port) return { response, port };
  throw new ActionError('permanent', 'the FTP server names no usable port for the transfer');
}

/** From the reply to EPSV or PASV. A privileged port would be another service's. */
export function passivePortOf(reply: string): number | undefined {
  const [, extended, high, low] = /[|!]{3}(\d+)[|!]|(?:\d{1,3},){4}(\d+),(\d+)/.exec(reply) ?? [];
  const port = Number(extended ?? Number(high) * 256 + Number(low));
  return port >= 1024 && port < 65_536 ? port : undefined;
}

async function download(client: Client, path: string, maxBytes: number): Promise<Uint8Array> {
  if (/[\r\n\0]/.test(path)) throw new ActionError('refused', 'an FTP path holds a line break');
  const chunks: Buffer[] = [];
  let size = 0;
  const tooLarge = new ActionError('permanent', `${path} is larger than --max-body-bytes (${maxBytes})`);
  const write = (chunk: Buffer, _encoding: string, done: (error?: Error) => void): void => {
    size += chunk.length;
    chunks.push(chunk);
    done(size > maxBytes ? tooLarge : undefined);
  };
  await client.downloadTo(new Writable({ write }), path).catch((error: unknown) => {
    throw size > maxBytes ? tooLarge : error;
  });
  return Buffer.concat(chunks);
}
